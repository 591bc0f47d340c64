import { topics } from '@godwit/contracts';
import { startConsuming } from '@godwit/kafka';
import { startAnswering, together } from '@godwit/runtime';
import { Releaser } from './releaser.ts';
import { SchedulerAnswersModule, SchedulerModule } from './scheduler.module.ts';

export const start = together(
  (context) =>
    startConsuming(SchedulerModule, context, {
      group: 'scheduler',
      topics: [topics.attempts, topics.replays],
      owner: Releaser,
      paceMs: 250,
    }),
  (context) => startAnswering('scheduler', SchedulerAnswersModule, context),
);
