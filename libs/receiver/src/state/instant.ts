import { inspect } from 'node:util';

const RFC_3339 = /^(\d{4}-\d\d-\d\d)[T ](\d\d:\d\d):([0-5]\d|60)(?:\.(\d+))?(Z|[+-]\d\d:\d\d)$/;

/** `Date` stops at milliseconds and knows no leap second, so it gets only the minute. */
export interface Instant {
  minuteMs: number;
  /** The two digits of the second, then its fraction without trailing zeros. These sort as text. */
  seconds: string;
}

export function parseInstant(timestamp: unknown): Instant {
  const match = typeof timestamp === 'string' ? RFC_3339.exec(timestamp.toUpperCase()) : null;
  const [, date = '', minute = '', second = '', fraction = '', offset = ''] = match ?? [];
  const minuteMs = Date.parse(`${date}T${minute}:00${offset}`);
  // Date.parse takes 30 February for a day in March.
  if (!match || Number.isNaN(minuteMs) || !new Date(date).toISOString().startsWith(date))
    throw new RangeError(`The timestamp ${inspect(timestamp)} is not an RFC 3339 time with an offset.`);
  return { minuteMs, seconds: second + fraction.replace(/(?<!0)0+$/, '') };
}
