import type { DeliveryState, EventMatched } from '@godwit/contracts';
import { epochMs, insertNew, rowSet, select, type Columns } from '@godwit/postgres';
import type { EntityManager } from 'typeorm';
import type { Deletions } from './deletions.ts';
import { isSetback, stateAfter, timeOf, type Result } from './delivery-state.ts';
import { acceptances } from './payloads.ts';

interface Key {
  organizationId: string;
  eventId: string;
  endpointId: string;
}

interface Delivery extends Key {
  eventType: string;
  acceptedAt: number;
  changedAt: number;
  state: DeliveryState;
}

const keyColumns: Columns<Key> = {
  organization_id: ['text', (key) => key.organizationId],
  event_id: ['text', (key) => key.eventId],
  endpoint_id: ['text', (key) => key.endpointId],
};
const DELIVERY = `organization_id AS "organizationId", event_id AS "eventId", endpoint_id AS "endpointId",
  event_type AS "eventType", ${epochMs('accepted_at')} AS "acceptedAt"`;

/**
 * Keeps `undelivered` and `setbacks` in step with one batch. A delivery that is matched and acknowledged in the same
 * batch touches neither. Answers each first success, with the time at which its event was accepted.
 */
export async function trackDeliveries(
  transaction: EntityManager,
  matches: EventMatched[],
  results: Result[],
  deletions: Deletions,
): Promise<Map<Result, number>> {
  const deliveries = new Map<string, Delivery>();
  const note = (delivery: Delivery) => deliveries.set(keyOf(delivery), delivery);
  for (const { organizationId, eventId, eventType, acceptedAt, endpointIds } of matches) {
    for (const endpointId of endpointIds)
      note({ organizationId, eventId, endpointId, eventType, acceptedAt, changedAt: acceptedAt, state: 'pending' });
  }
  const unknown = (among: Result[]) => among.filter((result) => !deliveries.has(keyOf(result)));
  const ofEarlierMatches = unknown(results);
  const stored = await takeOut(transaction, ofEarlierMatches);
  stored.forEach(note);
  (await matchLate(transaction, unknown(ofEarlierMatches))).forEach(note);

  const acknowledged = new Map<Result, number>();
  for (const result of results) {
    const delivery = deliveries.get(keyOf(result));
    if (!delivery || delivery.state === 'delivered') continue;
    delivery.state = stateAfter(delivery.state, result);
    delivery.changedAt = Math.max(delivery.changedAt, timeOf(result));
    if (delivery.state === 'delivered') acknowledged.set(result, delivery.acceptedAt);
  }

  await putBack(
    transaction,
    [...deliveries.values()].filter(({ state }) => state !== 'delivered'),
    deletions,
  );
  await forgetSetbacks(
    transaction,
    stored.filter(({ state }) => state === 'delivered'),
  );
  const isUndelivered = (key: Key) => (deliveries.get(keyOf(key))?.state ?? 'delivered') !== 'delivered';
  await insertNew(transaction, 'ledger.setbacks', results.filter(isSetback).filter(isUndelivered), {
    at: ['timestamptz', timeOf],
    missed: ['bool', (setback) => setback.kind !== 'attempt_failed'],
    event_id: ['text', (setback) => setback.eventId],
    endpoint_id: ['text', (setback) => setback.endpointId],
  });
  return acknowledged;
}

function keyOf({ endpointId, eventId }: Key): string {
  return endpointId + eventId;
}

async function takeOut(transaction: EntityManager, keys: Key[]): Promise<Delivery[]> {
  if (keys.length === 0) return [];
  const { sql, parameters } = rowSet(keys, keyColumns);
  return select(
    transaction,
    `WITH taken AS (
       DELETE FROM ledger.undelivered stored USING ${sql}
       WHERE (stored.event_id, stored.organization_id, stored.endpoint_id) = (given.event_id, given.organization_id, given.endpoint_id)
       RETURNING stored.*)
     SELECT ${DELIVERY}, ${epochMs('changed_at')} AS "changedAt", state FROM taken`,
    parameters,
  );
}

/** Opens deliveries that the event's match does not name, such as a resend to a new endpoint. The rest were acknowledged. */
async function matchLate(transaction: EntityManager, keys: Key[]): Promise<Delivery[]> {
  if (keys.length === 0) return [];
  const { sql, parameters } = rowSet(keys, keyColumns);
  return select(
    transaction,
    `WITH late AS (
       SELECT DISTINCT given.*, found.* FROM ${sql}, LATERAL (
         SELECT max(accepted_at) AS at FROM (${acceptances('given.organization_id', 'given.event_id')}) event) latest,
       LATERAL (
         SELECT accepted_at, event_type FROM ledger.matches
         WHERE organization_id = given.organization_id AND accepted_at = latest.at AND event_id = given.event_id
           AND strpos(endpoint_ids, given.endpoint_id) = 0 OFFSET 0) found
     ), widened AS (
       UPDATE ledger.matches stored SET endpoint_ids = concat_ws(',', nullif(endpoint_ids, ''), more.ids)
       FROM (SELECT organization_id, accepted_at, event_id, string_agg(endpoint_id, ',') AS ids FROM late GROUP BY 1, 2, 3) more
       WHERE (stored.organization_id, stored.accepted_at, stored.event_id) = (more.organization_id, more.accepted_at, more.event_id)
     )
     SELECT ${DELIVERY}, 0 AS "changedAt", 'failed' AS state FROM late`,
    parameters,
  );
}

async function putBack(transaction: EntityManager, deliveries: Delivery[], deletions: Deletions): Promise<void> {
  if (deliveries.length === 0) return;
  const { sql, names, parameters } = rowSet<Delivery>(deliveries, {
    ...keyColumns,
    event_type: ['text', (delivery) => delivery.eventType],
    accepted_at: ['timestamptz', (delivery) => delivery.acceptedAt],
    changed_at: ['timestamptz', (delivery) => delivery.changedAt],
    state: [
      'text',
      ({ state, endpointId }) => (state === 'pending' && deletions.hasEndpoint(endpointId) ? 'cancelled' : state),
    ],
  });
  // A conflict is an id that is in use again, after the retention.
  await transaction.query(
    `INSERT INTO ledger.undelivered (${names}) SELECT * FROM ${sql}
     ON CONFLICT (event_id, organization_id, endpoint_id) DO UPDATE SET (event_type, accepted_at, changed_at, state) =
       (excluded.event_type, excluded.accepted_at, excluded.changed_at, excluded.state)`,
    parameters,
  );
}

async function forgetSetbacks(transaction: EntityManager, keys: Key[]): Promise<void> {
  if (keys.length === 0) return;
  const { sql, parameters } = rowSet(keys, keyColumns);
  await transaction.query(
    `DELETE FROM ledger.setbacks stored USING ${sql}
     WHERE (stored.event_id, stored.endpoint_id) = (given.event_id, given.endpoint_id)`,
    parameters,
  );
}
