import { subscribes } from '@godwit/policy';
import { select, takeTurn } from '@godwit/postgres';
import { Injectable } from '@nestjs/common';
import { DataSource, LessThan, MoreThan } from 'typeorm';
import { ApiError } from '../api/api-error.ts';
import { parseExactly } from '../api/exact-json.ts';
import { eventType } from '../api/fields.ts';
import type { CallOf } from '../api/operation.ts';
import { readPage, type Listing, type Page } from '../api/pages.ts';
import { writeTime } from '../api/time.ts';
import { parseJson, validate } from '../api/validate.ts';
import { EventTypeEntity } from './event-type.entity.ts';
import { putEventType, type EventType, type listEventTypes } from './event-type.operations.ts';

const MOST_TYPES = 2000;

/** The event types that the operator has described. While there are none, any subscription is accepted. */
@Injectable()
export class Catalog {
  constructor(private readonly dataSource: DataSource) {}

  put(name: string, json: Buffer): Promise<{ entry: EventType; created: boolean }> {
    const { description, example } = validate(putEventType.body, json.length > 0 ? parseJson(json) : {});
    const exampleJson = example === undefined ? null : exactExample(json);
    return this.dataSource.transaction(async (transaction) => {
      await takeTurn(transaction, 'catalog');
      const earlier = await transaction.findOneBy(EventTypeEntity, { name });
      if (!earlier && (await transaction.count(EventTypeEntity)) >= MOST_TYPES)
        throw new ApiError('EventTypeLimitReached', `The catalog can hold at most ${MOST_TYPES} event types.`);
      const updatedAt = new Date();
      const createdAt = earlier?.createdAt ?? updatedAt;
      const row = { name, description: description ?? '', exampleJson, createdAt, updatedAt };
      await transaction.upsert(EventTypeEntity, row, ['name']);
      return { entry: present(row), created: !earlier };
    });
  }

  list(query: CallOf<typeof listEventTypes>['query']): Promise<Page<EventType>> {
    const byName: Listing<EventTypeEntity, string> = {
      name: 'event type by name',
      order: 'asc',
      value: eventType,
      // Names are unique, so there is no tie to break.
      placeOf: ({ name }) => [name, '_'],
      fetch: (order, beyond, take) =>
        this.dataSource.manager.find(EventTypeEntity, {
          where: beyond ? { name: (order === 'asc' ? MoreThan : LessThan)(beyond[0]) } : {},
          order: { name: order },
          take,
        }),
    };
    return readPage(query, byName, present);
  }

  async delete(name: string): Promise<void> {
    const { affected } = await this.dataSource.manager.delete(EventTypeEntity, { name });
    if (!affected) throw new ApiError('NotFound', `The catalog has no event type ${name}.`, 'name');
  }

  /** Refuses a subscription that would receive no type of the catalog, which is most likely a typing error. */
  async checkSubscriptions(subscriptions: string[]): Promise<void> {
    const types = await select<{ name: string }>(this.dataSource.manager, 'SELECT name FROM gateway.event_types');
    if (types.length === 0) return;
    for (const [index, subscription] of subscriptions.entries()) {
      if (types.some(({ name }) => subscribes([subscription], name))) continue;
      throw ApiError.invalid(`events[${index}]`, `${subscription} matches nothing that GET /v1/event-types lists`);
    }
  }
}

function exactExample(json: Buffer): string {
  return JSON.stringify((parseExactly(new TextDecoder().decode(json)) as { example: unknown }).example);
}

function present({ name, description, exampleJson, createdAt, updatedAt }: EventTypeEntity): EventType {
  const example = exampleJson === null ? undefined : parseExactly(exampleJson);
  return { name, description, example, created_at: writeTime(createdAt), updated_at: writeTime(updatedAt) };
}
