import { isUtf8 } from 'node:buffer';
import { describeError } from '@godwit/runtime';
import { ApiError } from '../api/api-error.ts';
import type { EventsBody } from '../api/operation.ts';
import { parseJson, validate } from '../api/validate.ts';
import {
  MAX_BATCH_EVENTS,
  MAX_EVENT_BYTES,
  publishEvent,
  publishEventBatch,
  type EventFields,
} from './event.operations.ts';
import { findEventSpans, MAX_DATA_DEPTH, type EventSpan } from './json-spans.ts';

export interface NewEvent {
  organizationId: string;
  type: string;
  /** Valid JSON, as it was published. */
  data: Buffer;
  occurredAt: number | undefined;
  chosenId: string | undefined;
  /** Goes before the name of a field in an error, such as `events[3].`. */
  place: string;
}

export function readEvent(json: EventsBody): NewEvent {
  if (!Buffer.isBuffer(json)) return withDataApart(validate(publishEvent.body, json), '');
  const [span] = spansOf(json, 1, 1);
  return newEvent(validate(publishEvent.body, parseJson(json)), span?.data, '');
}

export function readEventBatch(json: EventsBody): NewEvent[] {
  if (!Buffer.isBuffer(json))
    return validate(publishEventBatch.body, json).events.map((each, index) => withDataApart(each, `events[${index}].`));
  const spans = spansOf(json, 3, MAX_BATCH_EVENTS);
  if (spans.length > MAX_BATCH_EVENTS) throw ApiError.invalid('events', `must have 1 to ${MAX_BATCH_EVENTS} entries`);
  // Parsing 16 MiB of tiny values would take seconds and hundreds of megabytes.
  spans.forEach(({ bytes }, index) => checkSize(bytes, `events[${index}].`));
  const { events } = validate(publishEventBatch.body, parseJson(json));
  if (events.length !== spans.length) throw ApiError.invalid('events', 'must be given only once');
  return events.map((fields, index) => newEvent(fields, spans[index]?.data, `events[${index}].`));
}

function withDataApart(fields: EventFields, place: string): NewEvent {
  const data = fields.data as Buffer;
  checkSize(data.length, place);
  spansOf(data, 0, 0, place);
  // Not parseJson, which skips a byte order mark: these bytes go into the middle of a body.
  try {
    JSON.parse(data.toString());
  } catch (error) {
    throw ApiError.invalid(`${place}data`, `must be one JSON value: ${describeError(error)}`);
  }
  if (!isUtf8(data)) throw ApiError.invalid(`${place}data`, 'must be UTF-8');
  return newEvent(fields, data, place);
}

/** Comes before parsing, which is slow on what this refuses. */
function spansOf(json: Buffer, depth: number, most: number, place = ''): EventSpan[] {
  const spans = findEventSpans(json, depth, most);
  if (!spans) throw ApiError.invalid(`${place}data`, `must be nested at most ${MAX_DATA_DEPTH} deep`);
  return spans;
}

/** An event by itself is bounded by the limit of its body, message or record. */
function checkSize(bytes: number, place: string): void {
  if (bytes <= MAX_EVENT_BYTES) return;
  const param = place.slice(0, -1);
  throw new ApiError('PayloadTooLarge', `${param}: an event may be at most ${MAX_EVENT_BYTES} bytes`, param);
}

function newEvent(fields: EventFields, data: Buffer | undefined, place: string): NewEvent {
  if (!data) throw ApiError.invalid(`${place}data`, 'is required');
  return {
    organizationId: fields.organization_id,
    type: fields.type,
    data,
    occurredAt: fields.timestamp ?? undefined,
    chosenId: fields.id ?? undefined,
    place,
  };
}
