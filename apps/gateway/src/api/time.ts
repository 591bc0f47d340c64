import { z } from 'zod';

// A space stands for T, as RFC 3339 allows, and for a plus sign that was not escaped in a query.
const RFC_3339 = /^(\d{4}-\d\d-\d\d)[T ](\d\d:\d\d:\d\d)(?:\.(\d+))?(Z|[+ -]\d\d:\d\d)?$/i;
const EARLIEST_TIME_MS = Date.parse('0001-01-01T00:00:00Z');
export const LATEST_TIME_MS = Date.parse('9999-12-31T23:59:59.999Z');

const timeText = z.string().meta({ format: 'date-time' });

/** Reads RFC 3339 as milliseconds since the epoch. Finer digits are rounded in the direction given. */
export function time(rounding: 'down' | 'up' = 'down'): z.ZodType<number, string> {
  return timeText.transform((input, context) => {
    const [, date, clock, fraction = '', offset] = RFC_3339.exec(input) ?? [];
    if (date && !offset) {
      context.addIssue('has no offset, so it could be any time zone: end it with Z or an offset such as +02:00');
      return NaN;
    }
    const whole = `${date ?? ''}T${clock ?? ''}${offset?.toUpperCase().replace(' ', '+') ?? ''}`;
    const ms = calendar.safeParse(whole).success
      ? Date.parse(whole) + Number(fraction.slice(0, 3).padEnd(3, '0'))
      : NaN;
    if (!(ms >= EARLIEST_TIME_MS && ms <= LATEST_TIME_MS)) {
      context.addIssue('must be an RFC 3339 time, such as 2027-01-02T15:04:05Z');
      return NaN;
    }
    return rounding === 'up' && /[1-9]/.test(fraction.slice(3)) ? ms + 1 : ms;
  });
}

const calendar = z.iso.datetime({ offset: true });

/** As the API writes times: UTC, with milliseconds. */
export const writtenTime = z.iso.datetime({ precision: 3 });

export function writeTime(ms: number | Date): string {
  return new Date(ms).toISOString();
}
