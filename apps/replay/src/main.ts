import { topics } from '@godwit/contracts';
import { startConsuming } from '@godwit/kafka';
import { startAnswering, together } from '@godwit/runtime';
import { ReplayAnswersModule, ReplayModule } from './replay.module.ts';
import { Runner } from './runner.ts';

export const start = together(
  (context) =>
    startConsuming(ReplayModule, context, { group: 'replay', topics: [topics.attempts], owner: Runner, paceMs: 250 }),
  (context) => startAnswering('replay', ReplayAnswersModule, context),
);
