import { Controller } from '@nestjs/common';
import type { AnswerTo, CallOf } from '../api/operation.ts';
import { Call, Route } from '../rest/route.ts';
import { readEvent, readEventBatch } from './event-reader.ts';
import { publishEvent, publishEventBatch } from './event.operations.ts';
import { withKeyedIds } from './keyed-ids.ts';
import { Publisher } from './publisher.ts';

@Controller()
export class EventsController {
  constructor(private readonly publisher: Publisher) {}

  @Route(publishEvent)
  async publish(@Call() call: CallOf<typeof publishEvent>): AnswerTo<typeof publishEvent> {
    const [id] = await this.publisher.publish(withKeyedIds([readEvent(call.body)], call));
    return { id: id as string };
  }

  @Route(publishEventBatch)
  async publishBatch(@Call() call: CallOf<typeof publishEventBatch>): AnswerTo<typeof publishEventBatch> {
    return { ids: await this.publisher.publish(withKeyedIds(readEventBatch(call.body), call)) };
  }
}
