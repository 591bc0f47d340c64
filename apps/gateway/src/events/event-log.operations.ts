import { deliveryStates, eventStates, idPattern } from '@godwit/contracts';
import { z } from 'zod';
import { eventId, eventType } from '../api/fields.ts';
import type { Operation } from '../api/operation.ts';
import { pageOf, pageQuery } from '../api/pages.ts';
import { time, writtenTime } from '../api/time.ts';

const event = z.object({
  id: z.string(),
  type: z.string(),
  accepted_at: writtenTime.nullable().describe('Null once only a payload is left, kept by a failure or a miss'),
  states: z.array(z.enum(eventStates)).describe('Each state that one of its deliveries is in'),
  deliveries: z.array(z.object({ webhook_id: z.string(), state: z.enum(deliveryStates) })),
});
export type Event = z.infer<typeof event>;

export const listEvents = {
  name: 'listEvents',
  summary: 'List events, newest first',
  method: 'GET',
  path: '/v1/events',
  access: 'organization',
  status: 200,
  query: z.strictObject({
    ...pageQuery(50),
    id: eventId.optional(),
    type: eventType.optional(),
    before: time('up').optional(),
    after: time('down').optional(),
    webhook_id: z.string().regex(idPattern('whk'), 'must be the id of an endpoint').optional(),
    state: z.enum(eventStates).optional(),
  }),
  answer: pageOf(event),
} satisfies Operation;

export const getEvent = {
  name: 'getEvent',
  summary: 'Read an event, with what became of it at each endpoint',
  method: 'GET',
  path: '/v1/events/:id',
  access: 'organization',
  status: 200,
  params: z.object({ id: z.string() }),
  answer: event.extend({ body: z.string().describe('The exact body that is signed and sent') }),
} satisfies Operation;
