import { within } from './back-off.ts';

const CHECK_TIMEOUT_MS = 2000;

export interface ReadinessReport {
  ready: boolean;
  /** What cannot do its work at the moment. */
  waiting_for: string[];
}

/** Whether every service in this process can do its work. */
export class Readiness {
  private readonly checks = new Map<string, () => boolean | Promise<boolean>>();
  private underWay: Promise<ReadinessReport> | undefined;

  /** A check that throws or hangs counts as not ready. */
  watch(name: string, check: () => boolean | Promise<boolean>): void {
    this.checks.set(name, check);
  }

  /** Callers share one round of checks, since the probe needs no key. */
  report(): Promise<ReadinessReport> {
    return (this.underWay ??= this.check().finally(() => (this.underWay = undefined)));
  }

  private async check(): Promise<ReadinessReport> {
    const failing = await Promise.all(
      [...this.checks].map(async ([name, check]) => {
        const ready = await within(CHECK_TIMEOUT_MS, Promise.resolve().then(check)).catch(() => false);
        return ready ? [] : [name];
      }),
    );
    return { ready: failing.flat().length === 0, waiting_for: failing.flat() };
  }
}
