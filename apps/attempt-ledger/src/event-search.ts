import { deliveryStates, type DeliveryState, type questions, type RequestOf } from '@godwit/contracts';
import type { Parameters } from '@godwit/postgres';
import { acceptances } from './payloads.ts';

export type EventFilter = RequestOf<typeof questions.listEvents> & { after: number };

/** Events are matched in the order of their topic, which differs a little from the order of their times. */
const DISORDER = `interval '250 ms'`;
const COLUMNS = 'accepted_at, event_id, event_type';

/**
 * SQL for one page of events. Each state has an index that is in the order of the list, so a search takes one page
 * from each index that may have something, and merges them. With `eventId`, the caller checks state and endpoint.
 */
export function eventSearch(filter: EventFilter, parameters: Parameters): string {
  const { eventId, eventType, endpointId, state, after, before, order, beyond, limit } = filter;
  const organization = `${parameters.add(filter.organizationId)}::text`;
  const since = parameters.time(after);
  const bounds = [`accepted_at > ${since}`];
  if (before !== undefined) bounds.push(`accepted_at < ${parameters.time(before)}`);
  if (beyond) {
    const [time, sign] = [parameters.time(beyond.acceptedAt), order === 'asc' ? '>' : '<'];
    // The first is implied, but lets the planner skip partitions.
    bounds.push(
      `accepted_at ${sign}= ${time}`,
      `(accepted_at, event_id) ${sign} (${time}, ${parameters.add(beyond.eventId)})`,
    );
  }
  const type = eventType === undefined ? undefined : `${parameters.add(eventType)}::text`;
  const ofType = type ? `event_type = ${type}` : 'true';
  const inOrder = `ORDER BY accepted_at ${order}, event_id ${order} LIMIT ${limit}`;
  const page = (source: string, ...conditions: string[]) =>
    `(SELECT ${COLUMNS} FROM ${source} WHERE ${[...conditions, ...bounds].join(' AND ')} ${inOrder})`;

  if (eventId !== undefined) return page(`(${acceptances(organization, parameters.add(eventId))}) event`, ofType);
  const ours = `organization_id = ${organization}`;
  const events = (...conditions: string[]) =>
    page(
      'ledger.events event',
      type ? `organization_id || '/' || event_type = ${organization} || '/' || ${type}` : ours,
      ...conditions,
    );
  if (state === undefined && endpointId === undefined) return events();
  if (state === 'unmatched')
    return page('ledger.matches', ours, ofType, `endpoint_ids = ''`, String(endpointId === undefined));

  const atEndpoint = (one: DeliveryState) =>
    one === 'delivered'
      ? page('ledger.attempts', 'endpoint_id = endpoint.id', ofType)
      : page('ledger.undelivered', 'endpoint_id = endpoint.id', `state = '${one}'`, ofType);
  const sources = [
    `SELECT found.* FROM (
       SELECT unnest(${parameters.add(filter.endpointIds)}::text[]) AS id
       UNION ALL SELECT id FROM ledger.deleted_endpoints WHERE ${ours} AND at > ${since}) endpoint,
     LATERAL (${(state ? [state] : deliveryStates).map(atEndpoint).join(' UNION ALL ')}) found
     WHERE ${endpointId === undefined ? 'true' : `endpoint.id = ${parameters.add(endpointId)}`}`,
  ];
  if (state === 'pending' && endpointId === undefined) {
    const lastMatch = `SELECT accepted_at FROM ledger.matches WHERE ${ours} ORDER BY accepted_at DESC LIMIT 1`;
    sources.push(
      events(
        `accepted_at > coalesce((${lastMatch}) - ${DISORDER}, '-infinity')`,
        `NOT EXISTS (SELECT FROM ledger.matches WHERE ${ours} AND accepted_at = event.accepted_at AND event_id = event.event_id OFFSET 0)`,
      ),
    );
  }
  return `SELECT DISTINCT * FROM (${sources.join(' UNION ALL ')}) merged ${inOrder}`;
}
