/** The longest that Node's timers and PostgreSQL's timeouts can wait, less a margin that we add to them. */
export const LONGEST_TIMER_MS = 2 ** 31 - 60_000;

/** A limit of NaN, as `Number` makes of a missing variable, would otherwise be no limit at all. */
export function checkWholeNumbers(options: Record<string, number>, most = Number.MAX_SAFE_INTEGER): void {
  for (const [name, value] of Object.entries(options)) {
    if (!Number.isInteger(value) || value < 1 || value > most)
      throw new RangeError(`${name} must be a whole number from 1 to ${most}, not ${value}.`);
  }
}
