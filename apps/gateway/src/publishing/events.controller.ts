import { Controller } from '@nestjs/common';
import type { AnswerTo, CallOf } from '../api/operation.ts';
import { Call, Route } from '../rest/route.ts';
import { readEvent, readEventBatch } from './event-reader.ts';
import { publishEvent, publishEventBatch } from './event.operations.ts';
import { Publisher } from './publisher.ts';

@Controller()
export class EventsController {
  constructor(private readonly publisher: Publisher) {}

  @Route(publishEvent)
  async publish(@Call() { body }: CallOf<typeof publishEvent>): AnswerTo<typeof publishEvent> {
    const [id] = await this.publisher.publish([readEvent(body)]);
    return { id: id as string };
  }

  @Route(publishEventBatch)
  async publishBatch(@Call() { body }: CallOf<typeof publishEventBatch>): AnswerTo<typeof publishEventBatch> {
    return { ids: await this.publisher.publish(readEventBatch(body)) };
  }
}
