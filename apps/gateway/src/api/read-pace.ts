/** At a few milliseconds each, this leaves most of the process to publishing. */
const READS_PER_SECOND = 50;
/** More than any view of the dashboard makes at once. */
const BURST = 20;

const INTERVAL_MS = 1000 / READS_PER_SECOND;

/** Spaces out the reads of each organization. A bound on calls under way would still let one keep the process busy. */
export class ReadPace {
  /** When each organization has its whole burst again; the one that read longest ago comes first. */
  private readonly restedAt = new Map<string, number>();

  /** Counts a read, and answers how long it has to wait. */
  waitMs(organizationId: string, nowMs: number): number {
    const restedAt = Math.max(this.restedAt.get(organizationId) ?? 0, nowMs) + INTERVAL_MS;
    this.restedAt.delete(organizationId);
    this.restedAt.set(organizationId, restedAt);
    for (const [id, at] of this.restedAt) {
      if (at > nowMs) break;
      this.restedAt.delete(id);
    }
    return Math.max(restedAt - nowMs - BURST * INTERVAL_MS, 0);
  }
}
