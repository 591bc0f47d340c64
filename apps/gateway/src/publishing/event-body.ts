import { writeTime } from '../api/time.ts';

const CLOSING_BRACE = Buffer.from('}');

/** What a receiver gets. A valid `type` holds nothing that JSON escapes. */
export function eventBody(type: string, occurredAt: number, data: Buffer): Buffer {
  return Buffer.concat([
    Buffer.from(`{"type":"${type}","timestamp":"${writeTime(occurredAt)}","data":`),
    data,
    CLOSING_BRACE,
  ]);
}
