import { z } from 'zod';
import { eventId, eventType, list, organizationId } from '../api/fields.ts';
import type { Operation } from '../api/operation.ts';
import { time } from '../api/time.ts';

export const MAX_EVENT_BYTES = 1024 * 1024;
export const MAX_BATCH_EVENTS = 1000;

const event = z.strictObject({
  organization_id: organizationId,
  type: eventType,
  data: z.unknown().nonoptional(),
  timestamp: time().nullish(),
  id: eventId.nullish(),
});
export type EventFields = z.infer<typeof event>;

export const publishEvent = {
  name: 'publishEvent',
  summary: 'Publish an event',
  method: 'POST',
  path: '/v1/events',
  access: 'publisher',
  publishes: true,
  status: 202,
  body: event,
  rawBodyLimit: MAX_EVENT_BYTES,
  answer: z.object({ id: z.string() }),
} satisfies Operation;

export const publishEventBatch = {
  name: 'publishEventBatch',
  summary: 'Publish up to 1,000 events',
  method: 'POST',
  path: '/v1/events/batch',
  access: 'publisher',
  publishes: true,
  status: 202,
  body: z.strictObject({ events: list(event, 1, MAX_BATCH_EVENTS) }),
  rawBodyLimit: 16 * MAX_EVENT_BYTES,
  answer: z.object({ ids: z.array(z.string()) }),
} satisfies Operation;
