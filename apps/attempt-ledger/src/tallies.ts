import type { EventAccepted } from '@godwit/contracts';
import { insertNew } from '@godwit/postgres';
import type { EntityManager } from 'typeorm';
import { isSetback, timeOf, type Result } from './delivery-state.ts';

const MINUTE_MS = 60_000;
const SUMS = ['accepted', 'delivered', 'failed', 'missed', 'duration_ms'];

const emptyTally = (endpointId: string, start: number) => ({
  endpointId,
  start,
  accepted: 0,
  delivered: 0,
  failed: 0,
  missed: 0,
  durationMs: 0,
  maxDurationMs: 0,
});

/** Counts a batch by endpoint and minute. */
export function addTallies(transaction: EntityManager, facts: (EventAccepted | Result)[]): Promise<void> {
  const tallies = new Map<string, ReturnType<typeof emptyTally>>();
  for (const fact of facts) {
    const endpointId = fact.kind === 'event_accepted' ? '' : fact.endpointId;
    const minute = Math.floor(timeOf(fact) / MINUTE_MS);
    const key = `${endpointId}${minute}`;
    const tally = tallies.get(key) ?? emptyTally(endpointId, minute * MINUTE_MS);
    tallies.set(key, tally);
    if (fact.kind === 'event_accepted') tally.accepted++;
    else if ('durationMs' in fact) {
      tally[fact.kind === 'attempt_succeeded' ? 'delivered' : 'failed']++;
      tally.durationMs += fact.durationMs;
      tally.maxDurationMs = Math.max(tally.maxDurationMs, fact.durationMs);
    } else if (isSetback(fact)) tally.missed++;
  }
  return insertNew(transaction, 'ledger.new_tallies', [...tallies.values()], {
    endpoint_id: ['text', (tally) => tally.endpointId],
    start: ['timestamptz', (tally) => tally.start],
    accepted: ['int4', (tally) => tally.accepted],
    delivered: ['int4', (tally) => tally.delivered],
    failed: ['int4', (tally) => tally.failed],
    missed: ['int4', (tally) => tally.missed],
    duration_ms: ['int8', (tally) => tally.durationMs],
    max_duration_ms: ['int4', (tally) => tally.maxDurationMs],
  });
}

/** Moves the new counts into the minutes and hours of each endpoint, and of the whole install. */
export async function rollUp(transaction: EntityManager): Promise<void> {
  await transaction.query(`
    WITH moved AS (DELETE FROM ledger.new_tallies RETURNING *)
    INSERT INTO ledger.tallies AS tally (endpoint_id, span, start, max_duration_ms, ${SUMS.join()})
    SELECT target.endpoint_id, span, date_trunc(span, start, 'UTC'), max(max_duration_ms), ${SUMS.map((name) => `sum(${name})`).join()}
    FROM moved, LATERAL (
      SELECT '' UNION ALL SELECT endpoint_id WHERE endpoint_id <> ''
    ) target (endpoint_id), unnest(ARRAY['minute', 'hour']) span
    GROUP BY 1, 2, 3
    ON CONFLICT (endpoint_id, span, start) DO UPDATE
    SET max_duration_ms = greatest(tally.max_duration_ms, excluded.max_duration_ms),
      ${SUMS.map((name) => `${name} = tally.${name} + excluded.${name}`).join()}`);
}
