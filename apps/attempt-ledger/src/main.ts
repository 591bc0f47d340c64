import { topics } from '@godwit/contracts';
import { startConsuming } from '@godwit/kafka';
import { startAnswering, together } from '@godwit/runtime';
import { LedgerAnswersModule, LedgerModule } from './ledger.module.ts';
import { LedgerOffsets } from './ledger.consumer.ts';

export const start = together(
  (context) =>
    startConsuming(LedgerModule, context, {
      group: 'attempt-ledger',
      topics: [topics.events, topics.attempts],
      owner: LedgerOffsets,
      paceMs: 400,
    }),
  (context) => startAnswering('ledger', LedgerAnswersModule, context),
);
