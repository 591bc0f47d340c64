/** Twice the default request timeout. */
export const OVERLAP_MS = 30_000;

/**
 * Picks out the attempts that were not seen before. The log is sorted by when an attempt began, but learns of it when
 * it ends, so a slow one appears behind newer ones, where a cursor would miss it. So each poll overlaps the last.
 */
export class Tail<Row extends { id: string; attempted_at: string }> {
  private readonly seen = new Map<string, number>();
  private newest?: { startedAt: number; seenAtMs: number };

  /** `after` is the exclusive time from which the next poll reads. */
  constructor(public after: string | undefined) {}

  /** Takes a poll's rows, newest first, and answers the new ones, oldest first. `askedAtMs` is on any steady clock. */
  add(rows: Row[], askedAtMs: number): Row[] {
    const fresh = rows.filter(({ id }) => !this.seen.has(id)).reverse();
    for (const { id, attempted_at } of fresh) {
      const startedAt = Date.parse(attempted_at);
      this.seen.set(id, startedAt);
      if (startedAt > (this.newest?.startedAt ?? 0)) this.newest = { startedAt, seenAtMs: askedAtMs };
    }
    if (!this.newest) return fresh;

    // Never beyond the newest attempt, since a silent log may be one that lags.
    const floor = this.newest.startedAt - Math.max(OVERLAP_MS - (askedAtMs - this.newest.seenAtMs), 1);
    if (this.after === undefined || floor > Date.parse(this.after)) this.after = new Date(floor).toISOString();
    for (const [id, startedAt] of this.seen) if (startedAt < floor - 1) this.seen.delete(id);
    return fresh;
  }
}
