import { topics } from '@godwit/contracts';
import { startConsuming } from '@godwit/kafka';
import { startAnswering, together } from '@godwit/runtime';
import { HealthAnswersModule, HealthModule } from './endpoint-health.module.ts';
import { HealthPartitions } from './health-partitions.ts';

export const start = together(
  (context) =>
    startConsuming(HealthModule, context, {
      group: 'endpoint-health',
      topics: [topics.attempts],
      owner: HealthPartitions,
      paceMs: 250,
    }),
  (context) => startAnswering('health', HealthAnswersModule, context),
);

export { rebuildHealth } from './rebuild-health.ts';
