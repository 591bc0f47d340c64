/** Timers fire late. Making up for this much keeps high rates reachable without letting a burst through. */
const CATCH_UP_MS = 10;

/** Spaces requests evenly. */
export class RateGate {
  private opensAt = 0;

  waitMs(now: number): number {
    return Math.max(this.opensAt - now, 0);
  }

  pass(perSecond: number | null, now: number): void {
    if (perSecond === null) return;
    const late = now - this.opensAt <= CATCH_UP_MS;
    this.opensAt = (late ? this.opensAt : now) + 1000 / perSecond;
  }

  closeUntil(time: number): void {
    this.opensAt = Math.max(this.opensAt, time);
  }
}
