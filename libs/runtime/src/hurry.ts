const HURRY_MS = 1000;

/** Is on for a moment after each renewal: a consumer reads sooner while work waits for the answers in its topic. */
export class Hurry {
  private renewedAt = 0;

  get on(): boolean {
    return Date.now() - this.renewedAt < HURRY_MS;
  }

  renew(): void {
    this.renewedAt = Date.now();
  }
}
