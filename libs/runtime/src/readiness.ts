import { within } from './back-off.ts';

const CHECK_TIMEOUT_MS = 2000;

export interface ReadinessReport {
  ready: boolean;
  /** What cannot do its work at the moment. */
  waiting_for: string[];
}

/** Whether every service in this process can do its work. */
export class Readiness {
  private readonly checks = new Map<string, () => Promise<string[]>>();
  private underWay: Promise<ReadinessReport> | undefined;

  /** A check that throws or hangs counts as not ready. */
  watch(name: string, check: () => boolean | Promise<boolean>): void {
    this.checks.set(name, async () => ((await check()) ? [] : [name]));
  }

  /** Adds what another thread waits for. */
  include(name: string, report: () => Promise<ReadinessReport>): void {
    this.checks.set(name, async () => (await report()).waiting_for);
  }

  /** Callers share one round of checks, since the probe needs no key. */
  report(): Promise<ReadinessReport> {
    return (this.underWay ??= this.check().finally(() => (this.underWay = undefined)));
  }

  private async check(): Promise<ReadinessReport> {
    const failing = await Promise.all(
      [...this.checks].map(([name, check]) => within(CHECK_TIMEOUT_MS, check()).catch(() => [name])),
    );
    const waitingFor = [...new Set(failing.flat())];
    return { ready: waitingFor.length === 0, waiting_for: waitingFor };
  }
}
