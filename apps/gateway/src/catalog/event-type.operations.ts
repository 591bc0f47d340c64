import { z } from 'zod';
import { eventType, text } from '../api/fields.ts';
import type { Operation } from '../api/operation.ts';
import { pageOf, pageQuery } from '../api/pages.ts';
import { writtenTime } from '../api/time.ts';

const DEEPEST_EXAMPLE = 64;

const entry = z.object({
  name: z.string(),
  description: z.string(),
  example: z.unknown().optional(),
  created_at: writtenTime,
  updated_at: writtenTime,
});
export type EventType = z.infer<typeof entry>;

const example = z
  .unknown()
  .refine((value) => fitsIn(DEEPEST_EXAMPLE, value), `must be nested at most ${DEEPEST_EXAMPLE} deep`);

const one = { path: '/v1/event-types/:name', access: 'operator', params: z.object({ name: eventType }) } as const;

export const putEventType = {
  name: 'putEventType',
  summary: 'Add an event type to the catalog, or replace it',
  ...one,
  method: 'PUT',
  status: 200,
  otherStatus: 201,
  body: z.strictObject({ description: text(1024).nullish(), example: example.optional() }),
  // Read from the bytes, so that the example's numbers keep their digits.
  rawBodyLimit: 64 * 1024,
  answer: entry,
} satisfies Operation;

export const deleteEventType = {
  name: 'deleteEventType',
  summary: 'Remove an event type from the catalog',
  ...one,
  method: 'DELETE',
  status: 204,
} satisfies Operation;

export const listEventTypes = {
  name: 'listEventTypes',
  summary: 'List the catalog, by name',
  method: 'GET',
  path: '/v1/event-types',
  access: 'any-organization',
  status: 200,
  query: z.strictObject(pageQuery(100)),
  answer: pageOf(entry),
} satisfies Operation;

function fitsIn(levels: number, value: unknown): boolean {
  if (typeof value !== 'object' || value === null) return true;
  return levels > 0 && Object.values(value).every((inner) => fitsIn(levels - 1, inner));
}
