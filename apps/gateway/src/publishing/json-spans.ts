const [QUOTE, BACKSLASH, COLON, COMMA] = [0x22, 0x5c, 0x3a, 0x2c];
const [OPEN_OBJECT, CLOSE_OBJECT, OPEN_ARRAY, CLOSE_ARRAY] = [0x7b, 0x7d, 0x5b, 0x5d];
const SPACE = 0x20;
const DATA_KEY = Buffer.from('"data"');
/** `"\u0064\u0061\u0074\u0061"` */
const LONGEST_SPELLING = 26;

export const MAX_DATA_DEPTH = 512;

export interface EventSpan {
  /** The size of the event's JSON. */
  bytes: number;
  /** Its `data` member, exactly as written. */
  data: Buffer | undefined;
}

/**
 * Finds the objects at one depth (1 is the outermost value), in one pass. Parsing and writing `data` again would change
 * long integers, `1.10`, escapes and key order. It ends on any input, and is right for valid JSON.
 * Answers undefined for nesting that is too deep, and stops after `most` + 1 objects.
 */
export function findEventSpans(json: Buffer, eventDepth: number, most: number): EventSpan[] | undefined {
  const spans: EventSpan[] = [];
  let depth = 0;
  let eventStart = 0;
  let stringStart = 0;
  let stringEnd = 0;
  let dataStart = -1;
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
    } else if (depth !== eventDepth) {
      if (byte === CLOSE_OBJECT || byte === CLOSE_ARRAY) depth--;
    } else if (byte === COLON) {
      if (isDataKey(json, stringStart, stringEnd)) dataStart = at + 1;
    } else if (byte === COMMA || byte === CLOSE_OBJECT || byte === CLOSE_ARRAY) {
      if (dataStart >= 0) data = trimmed(json, dataStart, at);
      dataStart = -1;
      if (byte === COMMA) continue;
      depth--;
      if (spans.push({ bytes: at + 1 - eventStart, data }) > most) break;
    }
  }
  return spans;
}

function isDataKey(json: Buffer, start: number, end: number): boolean {
  if (end - start === DATA_KEY.length) return DATA_KEY.compare(json, start, end) === 0;
  if (end - start > LONGEST_SPELLING) return false;
  for (let at = start; at < end; at++) {
    if (json[at] === BACKSLASH)
      return /^"(d|\\u0064)(a|\\u0061)(t|\\u0074)(a|\\u0061)"$/.test(json.toString('latin1', start, end));
  }
  return false;
}

function trimmed(json: Buffer, from: number, to: number): Buffer {
  let [start, end] = [from, to];
  while (start < end && (json[start] as number) <= SPACE) start++;
  while (start < end && (json[end - 1] as number) <= SPACE) end--;
  return json.subarray(start, end);
}
