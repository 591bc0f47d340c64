import {
  statesOf,
  type AnswerOf,
  type DeliveryState,
  type LoggedEvent,
  type questions,
  type RequestOf,
} from '@godwit/contracts';
import { epochMs, Parameters, select } from '@godwit/postgres';
import { Injectable } from '@nestjs/common';
import type { EntityManager } from 'typeorm';
import { eventSearch, type EventFilter } from './event-search.ts';
import { LogReader } from './log-reader.ts';
import { payloadOf } from './payloads.ts';

type Find = typeof questions.findEvent;

const EVENTS_TRIED = 400;

@Injectable()
export class EventQueries {
  constructor(private readonly reader: LogReader) {}

  list(request: RequestOf<typeof questions.listEvents>): Promise<LoggedEvent[]> {
    const { organizationId, erasedAt, after = 0, eventId, eventType, endpointId, state, limit } = request;
    return this.reader.read(organizationId, async (db) => {
      const goneUntil = await this.reader.goneUntil(db, organizationId);
      const filter = { ...request, after: Math.max(after, erasedAt, goneUntil) };
      if (!state && !endpointId) return search(db, filter);
      // The index of a state would be read to its end for a rare type, so the events of a type or id are tried first.
      if (eventId ?? eventType) {
        const tried = await search(db, { ...filter, state: undefined, endpointId: undefined, limit: EVENTS_TRIED });
        const found = tried.filter((event) => isAmong(event, filter));
        if (eventId || found.length >= limit || tried.length < EVENTS_TRIED) return found.slice(0, limit);
      }
      return search(db, filter);
    });
  }

  find(request: RequestOf<Find>): Promise<AnswerOf<Find>> {
    const { organizationId, eventId, endpointIds, erasedAt } = request;
    return this.reader.read(organizationId, async (db) => {
      const after = Math.max(erasedAt, await this.reader.goneUntil(db, organizationId));
      const [payload] = await select<{ eventType: string; body: Buffer }>(
        db,
        `SELECT event_type AS "eventType", body FROM (${payloadOf('$1::text', '$2::text', '$3')}) payload`,
        [organizationId, eventId, new Date(after)],
      );
      if (!payload) return null;
      const found = { eventId, eventType: payload.eventType, body: payload.body.toString() };
      const [event] = await search(db, { ...request, after, order: 'desc', limit: 1 });
      if (event) return { ...event, ...found };

      // The match has expired with the event. What is left are the deliveries that had an outcome since.
      const deliveries = await select<{ endpointId: string; state: DeliveryState }>(
        db,
        `SELECT DISTINCT ON (endpoint_id) endpoint_id AS "endpointId", state FROM (
           SELECT endpoint_id, state, 0 AS rank FROM ledger.undelivered WHERE event_id = $2 AND organization_id = $1
           UNION ALL (SELECT endpoint_id, 'delivered', 1 FROM ledger.attempts WHERE event_id = $2 OFFSET 0)) known
         WHERE endpoint_id = ANY ($3) ORDER BY endpoint_id, rank`,
        [organizationId, eventId, endpointIds],
      );
      return { ...found, acceptedAt: null, deliveries };
    });
  }
}

async function search(db: EntityManager, filter: EventFilter): Promise<LoggedEvent[]> {
  const parameters = new Parameters();
  const ours = `organization_id = ${parameters.add(filter.organizationId)}`;
  const rows = await select<
    Omit<LoggedEvent, 'deliveries'> & { matched: string | null; states: Record<string, DeliveryState> | null }
  >(
    db,
    `SELECT event_id AS "eventId", event_type AS "eventType", ${epochMs('accepted_at')} AS "acceptedAt",
       (SELECT endpoint_ids FROM ledger.matches
        WHERE ${ours} AND accepted_at = page.accepted_at AND event_id = page.event_id) AS matched,
       (SELECT json_object_agg(endpoint_id, state) FROM ledger.undelivered
        WHERE ${ours} AND event_id = page.event_id) AS states
     FROM (${eventSearch(filter, parameters)}) page ORDER BY accepted_at ${filter.order}, event_id ${filter.order}`,
    parameters.values,
  );
  return rows.map(({ matched, states, ...event }) => ({
    ...event,
    deliveries:
      matched
        ?.split(',')
        .filter(Boolean)
        .map((endpointId) => ({ endpointId, state: states?.[endpointId] ?? 'delivered' })) ?? null,
  }));
}

function isAmong(event: LoggedEvent, { state, endpointId }: Pick<EventFilter, 'state' | 'endpointId'>): boolean {
  if (endpointId === undefined) return state === undefined || statesOf(event).includes(state);
  const delivery = event.deliveries?.find((each) => each.endpointId === endpointId);
  return delivery !== undefined && (state === undefined || delivery.state === state);
}
