import { counter, secondsHistogram } from '@godwit/runtime';
import type { FetchedMessage } from './record-set.ts';

const consumed = counter('godwit_consumed_records_total', 'Records handled, each of which may hold many facts', [
  'group',
  'topic',
]);
const delay = secondsHistogram(
  'godwit_consumer_delay_seconds',
  'From the writing of the first record of a batch until the batch was handled',
  ['group', 'topic'],
);

export const parkedRecords = counter('godwit_parked_records_total', 'Unreadable records that were skipped');

export function measureBatch(group: string, topic: string, messages: FetchedMessage[]): void {
  const first = messages.find(({ gap }) => !gap);
  if (!first) return;
  consumed.inc({ group, topic }, messages.length);
  delay.observe({ group, topic }, Math.max(Date.now() - Number(first.timestamp), 0) / 1000);
}
