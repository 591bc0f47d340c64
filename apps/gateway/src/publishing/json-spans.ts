import { BACKSLASH, CLOSE_ARRAY, CLOSE_OBJECT, COLON, OPEN_ARRAY, OPEN_OBJECT, QUOTE } from './json-value.ts';
import { endOfValue, INVALID, pastSpace } from './json-value.ts';

const STAND_IN = Buffer.from('0 ');
const DATA_KEY = Buffer.from('"data"');
const DATA_NAME = DATA_KEY.readUInt32BE(1);
/** `"\u0064\u0061\u0074\u0061"` */
const LONGEST_SPELLING = 26;

export const MAX_DATA_DEPTH = 512;

export interface EventSpan {
  /** The size of the event's JSON. */
  bytes: number;
  /** Its `data` member, exactly as written. */
  data: Buffer | undefined;
}

export interface Scan {
  spans: EventSpan[];
  /** The JSON with a 0 for each `data` that is well formed. It parses exactly when the whole does, and far sooner. */
  outline: Buffer;
}

/**
 * Finds the objects at one depth (1 is the outermost value), in one pass. Parsing and writing `data` again would change
 * long integers, `1.10`, escapes and key order. It ends on any input, and is right for valid JSON.
 * Answers undefined for nesting that is too deep, and stops after `most` + 1 objects.
 */
export function scanEvents(json: Buffer, eventDepth: number, most: number): Scan | undefined {
  const spans: EventSpan[] = [];
  const pieces: Buffer[] = [];
  let pieceStart = 0;
  let depth = 0;
  let eventStart = 0;
  let stringStart = 0;
  let stringEnd = 0;
  let data: Buffer | undefined;

  for (let at = 0; at < json.length; at++) {
    const byte = json[at];
    if (byte === QUOTE) {
      stringStart = at++;
      while (at < json.length && json[at] !== QUOTE) at += json[at] === BACKSLASH ? 2 : 1;
      stringEnd = at + 1;
    } else if (byte === OPEN_OBJECT || byte === OPEN_ARRAY) {
      if (++depth === eventDepth) [eventStart, data] = [at, undefined];
      else if (depth > eventDepth + MAX_DATA_DEPTH) return undefined;
    } else if (byte === CLOSE_OBJECT || byte === CLOSE_ARRAY) {
      if (depth-- === eventDepth && spans.push({ bytes: at + 1 - eventStart, data }) > most) break;
    } else if (byte === COLON && depth === eventDepth && isDataKey(json, stringStart, stringEnd)) {
      stringEnd = stringStart;
      const start = pastSpace(json, at + 1);
      const end = endOfValue(json, start, MAX_DATA_DEPTH);
      if (end === INVALID) continue;
      // Of a `data` that is given again and again, only the first leaves the outline.
      if (!data) {
        pieces.push(json.subarray(pieceStart, start), STAND_IN);
        pieceStart = end;
      }
      data = json.subarray(start, end);
      at = end - 1;
    }
  }
  pieces.push(json.subarray(pieceStart));
  return { spans, outline: Buffer.concat(pieces) };
}

function isDataKey(json: Buffer, start: number, end: number): boolean {
  if (end - start === DATA_KEY.length) return json.readUInt32BE(start + 1) === DATA_NAME;
  if (end - start > LONGEST_SPELLING) return false;
  for (let at = start; at < end; at++) {
    if (json[at] === BACKSLASH)
      return /^"(d|\\u0064)(a|\\u0061)(t|\\u0074)(a|\\u0061)"$/.test(json.toString('latin1', start, end));
  }
  return false;
}
