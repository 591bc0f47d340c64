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
import { MAX_DATA_DEPTH, scanEvents, type Scan } from './json-spans.ts';
import { endOfValue, INVALID, pastSpace } from './json-value.ts';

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
  const { spans, outline } = scan(json, 1, 1);
  return newEvent(validate(publishEvent.body, parseOutline(outline, json)), spans[0]?.data, '');
}

export function readEventBatch(json: EventsBody): NewEvent[] {
  if (!Buffer.isBuffer(json))
    return validate(publishEventBatch.body, json).events.map((each, index) => withDataApart(each, `events[${index}].`));
  const { spans, outline } = scan(json, 3, MAX_BATCH_EVENTS);
  if (spans.length > MAX_BATCH_EVENTS) throw ApiError.invalid('events', `must have 1 to ${MAX_BATCH_EVENTS} entries`);
  // Parsing 16 MiB of tiny values would take seconds and hundreds of megabytes.
  spans.forEach(({ bytes }, index) => checkSize(bytes, `events[${index}].`));
  const { events } = validate(publishEventBatch.body, parseOutline(outline, json));
  if (events.length !== spans.length) throw ApiError.invalid('events', 'must be given only once');
  return events.map((fields, index) => newEvent(fields, spans[index]?.data, `events[${index}].`));
}

function withDataApart(fields: EventFields, place: string): NewEvent {
  const data = fields.data as Buffer;
  checkSize(data.length, place);
  const end = endOfValue(data, 0, MAX_DATA_DEPTH);
  if (end === INVALID || pastSpace(data, end) < data.length) explainMalformed(data, place);
  if (!isUtf8(data)) throw ApiError.invalid(`${place}data`, 'must be UTF-8');
  return newEvent(fields, data, place);
}

function explainMalformed(data: Buffer, place: string): void {
  scan(data, 0, 0, place);
  // Not parseJson, which skips a byte order mark: these bytes go into the middle of a body.
  try {
    JSON.parse(data.toString());
  } catch (error) {
    throw ApiError.invalid(`${place}data`, `must be one JSON value: ${describeError(error)}`);
  }
}

/** Comes before parsing, which is slow on what this refuses. */
function scan(json: Buffer, depth: number, most: number, place = ''): Scan {
  const found = scanEvents(json, depth, most);
  if (!found) throw ApiError.invalid(`${place}data`, `must be nested at most ${MAX_DATA_DEPTH} deep`);
  return found;
}

function parseOutline(outline: Buffer, whole: Buffer): unknown {
  try {
    return parseJson(isUtf8(whole) ? outline : whole);
  } catch {
    // This fails too, and names the place in what was sent.
    return parseJson(whole);
  }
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
