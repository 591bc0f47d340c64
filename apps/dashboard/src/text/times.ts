/** Undefined is the browser's own. */
export type Zone = 'UTC' | undefined;

const MINUTE_MS = 60_000;
const UNITS = [
  ['day', 1440 * MINUTE_MS],
  ['hour', 60 * MINUTE_MS],
  ['minute', MINUTE_MS],
] as const;

const styles = {
  full: { month: 'short', day: 'numeric', hour: '2-digit', minute: '2-digit', second: '2-digit' },
  minute: { month: 'short', day: 'numeric', hour: '2-digit', minute: '2-digit' },
  clock: { hour: '2-digit', minute: '2-digit' },
  day: { month: 'short', day: 'numeric' },
} satisfies Record<string, Intl.DateTimeFormatOptions>;

/** Making a format takes far longer than using one. */
const formats = new Map<string, Intl.DateTimeFormat>();
const relative = new Intl.RelativeTimeFormat('en', { style: 'short' });

export function timeText(time: string | number, timeZone: Zone, style: keyof typeof styles = 'full'): string {
  const key = [style, timeZone].join();
  const format = formats.get(key) ?? new Intl.DateTimeFormat('en', { ...styles[style], timeZone, hourCycle: 'h23' });
  formats.set(key, format);
  return format.format(new Date(time));
}

export function distanceText(time: string, now: number): string {
  const ms = Date.parse(time) - now;
  const [unit, unitMs] = UNITS.find(([, size]) => Math.abs(ms) >= size) ?? ['second', 1000];
  return Math.abs(ms) < 1000 ? 'just now' : relative.format(Math.round(ms / unitMs), unit).replace('.', '');
}

/** For a `datetime-local` field, which holds a time without a zone. */
export function toField(time: string | number | undefined, zone: Zone): string {
  const date = new Date(time ?? NaN);
  if (Number.isNaN(date.getTime())) return '';
  return new Date(date.getTime() - (zone ? 0 : date.getTimezoneOffset() * MINUTE_MS)).toISOString().slice(0, 16);
}

export function fromField(text: string, zone: Zone): string | undefined {
  return text ? new Date(zone ? `${text}Z` : text).toISOString() : undefined;
}
