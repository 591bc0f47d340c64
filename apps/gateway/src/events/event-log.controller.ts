import { Controller } from '@nestjs/common';
import type { AnswerTo, CallOf } from '../api/operation.ts';
import { Call, Route } from '../rest/route.ts';
import { getEvent, listEvents } from './event-log.operations.ts';
import { EventLogService } from './event-log.service.ts';

@Controller()
export class EventLogController {
  constructor(private readonly events: EventLogService) {}

  @Route(listEvents)
  list(@Call() { organizationId, query }: CallOf<typeof listEvents>): AnswerTo<typeof listEvents> {
    return this.events.list(organizationId, query);
  }

  @Route(getEvent)
  get(@Call() { organizationId, params }: CallOf<typeof getEvent>): AnswerTo<typeof getEvent> {
    return this.events.get(organizationId, params.id);
  }
}
