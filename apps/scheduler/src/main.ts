import { topics } from '@godwit/contracts';
import { startConsuming } from '@godwit/kafka';
import type { StartService } from '@godwit/runtime';
import { Releaser } from './releaser.ts';
import { SchedulerModule } from './scheduler.module.ts';

export const start: StartService = (context) =>
  startConsuming(SchedulerModule, context, {
    group: 'scheduler',
    topics: [topics.attempts, topics.replays],
    owner: Releaser,
    paceMs: 50,
  });
