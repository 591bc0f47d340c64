import { writeTime } from '../api/time.ts';

const CLOSING_BRACE = Buffer.from('}');

/** Events that come together share their millisecond, and formatting a time is slow. */
let last = { at: NaN, text: '' };

/** What a receiver gets. A valid `type` holds nothing that JSON escapes. */
export function eventBody(type: string, occurredAt: number, data: Buffer): Buffer {
  if (occurredAt !== last.at) last = { at: occurredAt, text: writeTime(occurredAt) };
  return Buffer.concat([Buffer.from(`{"type":"${type}","timestamp":"${last.text}","data":`), data, CLOSING_BRACE]);
}
