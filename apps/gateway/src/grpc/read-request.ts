import { describeError } from '@godwit/runtime';
import protobuf from 'protobufjs';
import type { z } from 'zod';
import { ApiError } from '../api/api-error.ts';
import { bodyLimitOf } from '../api/operation.ts';
import { MAX_BATCH_EVENTS, publishEventBatch } from '../publishing/event.operations.ts';
import { toJsonForm, type Fields } from './json-form.ts';
import type { Rpc } from './rpcs.ts';

/** A request message in its JSON form. */
export function readRequest({ request, operation }: Rpc, bytes: Buffer): Fields {
  const limit = bodyLimitOf(operation);
  if (bytes.length > limit)
    throw new ApiError('PayloadTooLarge', `A message of this call may be at most ${limit} bytes.`);
  try {
    // Two bytes make an empty event, so decoding first could turn one message into millions of objects.
    if (operation === publishEventBatch && hasMoreFields(bytes, MAX_BATCH_EVENTS))
      throw ApiError.invalid('events', `must have 1 to ${MAX_BATCH_EVENTS} entries`);
    return toJsonForm(request, request.decode(bytes) as unknown as Fields);
  } catch (error) {
    if (error instanceof ApiError) throw error;
    throw new ApiError('InvalidRequest', `The message cannot be read as ${request.name}: ${describeError(error)}`);
  }
}

/** Sorts a request's fields into the places that they have in REST. */
export function placesOf({ operation }: Rpc, { clear = [], ...fields }: Fields): Record<Place, Fields> {
  const places: Record<Place, Fields> = { params: {}, query: {}, body: {} };
  for (const [name, value] of Object.entries(fields)) {
    if (hasField(operation.params, name)) places.params[name] = value;
    else if (hasField(operation.query, name)) places.query[name] = String(value);
    else places.body[name] = value;
  }
  for (const name of clear as string[]) {
    if (!hasField(operation.body, name) || !(operation.body as Shaped).shape[name]?.safeParse(null).success)
      throw ApiError.invalid('clear', 'must name fields that can be removed');
    if (name in fields) throw ApiError.invalid('clear', `names ${name}, which is also set`);
    places.body[name] = null;
  }
  return places;
}

type Place = 'params' | 'query' | 'body';
type Shaped = z.ZodObject<Record<string, z.ZodType>>;

function hasField(schema: z.ZodType | undefined, name: string): boolean {
  return schema !== undefined && Object.hasOwn((schema as Shaped).shape, name);
}

function hasMoreFields(bytes: Buffer, most: number): boolean {
  const reader = protobuf.Reader.create(bytes);
  for (let count = 0; count < most && reader.pos < reader.len; count++) reader.skipType(reader.uint32() & 7);
  return reader.pos < reader.len;
}
