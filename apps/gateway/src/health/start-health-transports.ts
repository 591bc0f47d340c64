import { topics } from '@godwit/contracts';
import { consuming } from '@godwit/kafka';
import { answering, answeringError, type Settings } from '@godwit/runtime';
import type { INestApplication } from '@nestjs/common';
import { HealthOffsets } from './health.consumer.ts';

/** Follows the `health` topic, and answers the notifier's questions. Both close with `app`. */
export async function startHealthTransports(app: INestApplication, settings: Settings): Promise<void> {
  const questions = app.connectMicroservice(answering('gateway', settings));
  await questions.listen().catch((error: unknown) => {
    throw answeringError('gateway', error);
  });
  const statuses = consuming({
    group: 'gateway-health',
    topics: [topics.health],
    owner: HealthOffsets,
    optional: true,
  });
  await app.connectMicroservice(statuses).listen();
}
