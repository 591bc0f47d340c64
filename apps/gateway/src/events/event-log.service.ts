import { questions, statesOf, type AnswerOf, type LoggedEvent } from '@godwit/contracts';
import { Asker } from '@godwit/runtime';
import { Injectable } from '@nestjs/common';
import { DataSource } from 'typeorm';
import { ApiError } from '../api/api-error.ts';
import * as fields from '../api/fields.ts';
import type { AnswerTo, CallOf } from '../api/operation.ts';
import { cursorTime, readPage, type Listing } from '../api/pages.ts';
import { writeTime } from '../api/time.ts';
import { endpointIdsOf } from '../endpoints/find-endpoint.ts';
import { lastErasure } from './erasures.ts';
import type { Event, getEvent, listEvents } from './event-log.operations.ts';

@Injectable()
export class EventLogService {
  constructor(
    private readonly dataSource: DataSource,
    private readonly asker: Asker,
  ) {}

  async list(organizationId: string, query: CallOf<typeof listEvents>['query']): AnswerTo<typeof listEvents> {
    const { id: eventId, type: eventType, webhook_id: endpointId, state, before, after } = query;
    const filter = { ...(await this.scopeOf(organizationId)), eventId, eventType, endpointId, state, before, after };
    const listing: Listing<LoggedEvent, number> = {
      name: 'events',
      order: 'desc',
      value: cursorTime,
      placeOf: (event) => [event.acceptedAt, event.eventId],
      fetch: (order, place, limit) => {
        const beyond = place && { acceptedAt: place[0], eventId: place[1] };
        return this.asker.ask(questions.listEvents, { ...filter, order, beyond, limit });
      },
    };
    return readPage(query, listing, present);
  }

  async get(organizationId: string, eventId: string): AnswerTo<typeof getEvent> {
    const event = await this.find(organizationId, eventId);
    if (event) return { ...present(event), body: event.body };
    throw new ApiError(
      'NotFound',
      `The log of the organization ${organizationId} has no event with this id. A new event takes a moment to appear, and an old one expires.`,
      'id',
    );
  }

  async find(organizationId: string, eventId: string): Promise<AnswerOf<typeof questions.findEvent>> {
    if (!fields.eventId.safeParse(eventId).success) return null;
    return this.asker.ask(questions.findEvent, { ...(await this.scopeOf(organizationId)), eventId });
  }

  /** The organization need not exist: events are accepted for one that is not created yet. */
  private async scopeOf(organizationId: string) {
    const db = this.dataSource.manager;
    return {
      organizationId,
      endpointIds: await endpointIdsOf(db, organizationId),
      erasedAt: await lastErasure(db, organizationId),
    };
  }
}

function present(event: Omit<LoggedEvent, 'acceptedAt'> & { acceptedAt: number | null }): Event {
  return {
    id: event.eventId,
    type: event.eventType,
    accepted_at: event.acceptedAt === null ? null : writeTime(event.acceptedAt),
    states: statesOf(event),
    deliveries: (event.deliveries ?? []).map(({ endpointId, state }) => ({ webhook_id: endpointId, state })),
  };
}
