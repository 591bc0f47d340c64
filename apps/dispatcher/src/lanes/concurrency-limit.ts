const INITIAL = 16;
const MOST = 512;
const CAREFUL_GROWTH = 0.1;

/** How many requests an endpoint gets at once. It doubles each round trip until the first overload, then grows gently. */
export class ConcurrencyLimit {
  private limit = INITIAL;
  private carefulFrom = MOST;
  private shrunkAt = -Infinity;

  get value(): number {
    return Math.floor(this.limit);
  }

  /** A request succeeded while others waited for its place. */
  grow(): void {
    const step = this.limit < this.carefulFrom ? 1 : Math.max(CAREFUL_GROWTH, 1 / this.limit);
    this.limit = Math.min(this.limit + step, MOST);
  }

  /** Requests that were under way together meet the same overload, so they halve the limit only once. */
  shrink(startedAt: number, now: number): void {
    if (startedAt < this.shrunkAt) return;
    this.shrunkAt = now;
    this.limit = this.carefulFrom = Math.max(this.limit / 2, 1);
  }
}
