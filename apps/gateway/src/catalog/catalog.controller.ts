import { Controller, Res } from '@nestjs/common';
import type { FastifyReply } from 'fastify';
import type { AnswerTo, CallOf } from '../api/operation.ts';
import { Call, Route } from '../rest/route.ts';
import { Catalog } from './catalog.ts';
import { deleteEventType, listEventTypes, putEventType } from './event-type.operations.ts';

@Controller()
export class CatalogController {
  constructor(private readonly catalog: Catalog) {}

  @Route(putEventType)
  async put(
    @Call() { params, body }: CallOf<typeof putEventType>,
    @Res({ passthrough: true }) reply: FastifyReply,
  ): AnswerTo<typeof putEventType> {
    const { entry, created } = await this.catalog.put(params.name, body);
    if (created) reply.status(201);
    return entry;
  }

  @Route(listEventTypes)
  list(@Call() { query }: CallOf<typeof listEventTypes>): AnswerTo<typeof listEventTypes> {
    return this.catalog.list(query);
  }

  @Route(deleteEventType)
  delete(@Call() { params }: CallOf<typeof deleteEventType>): AnswerTo<typeof deleteEventType> {
    return this.catalog.delete(params.name);
  }
}
