const PERIOD_MS = 1000;
/** A quiet organization may be next in line even when none was seen lately. */
const LEAST_ORGANIZATIONS = 8;
const SHARES_ALLOWED = 3;
const LEAST_DELIVERIES = 500;

/** Tells which organization has lately brought far more than its share of the work. */
export class ShareMeter {
  private readonly counts = new Map<string, number>();
  private total = 0;
  private halvedAt = 0;

  note(organizationId: string, deliveries: number, now: number): void {
    if (now - this.halvedAt >= PERIOD_MS) this.decay(now);
    this.counts.set(organizationId, (this.counts.get(organizationId) ?? 0) + deliveries);
    this.total += deliveries;
  }

  isCrowdingOut(organizationId: string): boolean {
    const count = this.counts.get(organizationId) ?? 0;
    const share = this.total / Math.max(this.counts.size, LEAST_ORGANIZATIONS);
    return count >= LEAST_DELIVERIES && count > SHARES_ALLOWED * share;
  }

  private decay(now: number): void {
    const factor = 2 ** -((now - this.halvedAt) / PERIOD_MS);
    this.halvedAt = now;
    this.total = 0;
    for (const [organizationId, count] of this.counts) {
      const left = Math.floor(count * factor);
      this.total += left;
      if (left > 0) this.counts.set(organizationId, left);
      else this.counts.delete(organizationId);
    }
  }
}
