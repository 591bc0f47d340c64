import type { Range } from './stats.operations.ts';

const MINUTE_MS = 60_000;
const HOUR_MS = 60 * MINUTE_MS;
const MOST_STEPS = 100;
const RANGE_MS = { '1h': HOUR_MS, '6h': 6 * HOUR_MS, '24h': 24 * HOUR_MS, retention: Infinity };

/** Round steps that cover the range, as far as the retention goes. The last holds `now`. */
export function timeAxis(
  range: Range,
  retentionMs: number,
  now: number,
): { since: number; stepMs: number; starts: number[] } {
  const rangeMs = Math.min(RANGE_MS[range], retentionMs);
  const leastMs = rangeMs / MOST_STEPS;
  const stepMs =
    [1, 5, 15].map((minutes) => minutes * MINUTE_MS).find((ms) => ms >= leastMs) ??
    Math.ceil(leastMs / HOUR_MS) * HOUR_MS;
  const since = Math.floor((now - rangeMs) / stepMs) * stepMs;
  const length = Math.floor((now - since) / stepMs) + 1;
  return { since, stepMs, starts: Array.from({ length }, (_, step) => since + step * stepMs) };
}

/** The latest whole hour that is at least `hours` ago. */
export function wholeHoursAgo(hours: number): number {
  return (Math.floor(Date.now() / HOUR_MS) - hours) * HOUR_MS;
}
