/** Few enough partitions for quick plans, and enough that rows outlive the retention by little. */
const PERIODS_PER_RETENTION = 24;
const SECOND_MS = 1000;

/** A stretch of time with one partition of each table. `to` is exclusive, and both are whole seconds. */
export interface Period {
  from: number;
  to: number;
}

export function periodAt(periods: readonly Period[], time: number): Period | undefined {
  return periods.find(({ from, to }) => from <= time && time < to);
}

/** A period for a time that none covers. It fits between the others, which may stem from another retention. */
export function newPeriod(periods: readonly Period[], time: number, retentionMs: number): Period {
  const spanMs = Math.ceil(retentionMs / PERIODS_PER_RETENTION / SECOND_MS) * SECOND_MS;
  const aligned = Math.floor(time / spanMs) * spanMs;
  return {
    from: Math.max(aligned, ...periods.filter(({ to }) => to <= time).map(({ to }) => to)),
    to: Math.min(aligned + spanMs, ...periods.filter(({ from }) => from > time).map(({ from }) => from)),
  };
}
