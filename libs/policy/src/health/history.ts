import type { StatusChange } from '@godwit/contracts';

export const HISTORY_LENGTH = 50;

const FLAP_WINDOW_MS = 10 * 60_000;
/** Five degraded periods, each with its recovery. */
const FLAP_CHANGES = 10;

/** While an endpoint flaps, its periods merge into one entry, so that they do not push out all that came before. */
export function withChange(history: readonly StatusChange[], change: Omit<StatusChange, 'number'>): StatusChange[] {
  const [recovery, period] = history;
  if (change.status === 'degraded' && recovery?.cause === 'delivery_succeeded' && period) {
    const mark = period.repeats ? recovery : history[FLAP_CHANGES - 1];
    if (mark && change.at - mark.at < FLAP_WINDOW_MS) {
      return [{ ...period, repeats: (period.repeats ?? 0) + 1 }, ...history.slice(2)];
    }
  }
  return [{ number: (history[0]?.number ?? 0) + 1, ...change }, ...history.slice(0, HISTORY_LENGTH - 1)];
}

/** Whether the latest change is just one more swing between failed and successful deliveries. */
export function isFlapping([latest, previous]: readonly StatusChange[]): boolean {
  return (latest?.cause === 'delivery_succeeded' ? previous : latest)?.repeats !== undefined;
}
