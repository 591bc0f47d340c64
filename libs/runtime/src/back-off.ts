import { setTimeout } from 'node:timers/promises';
import { describeError, log } from './log.ts';

const FIRST_WAIT_MS = 50;
const LONGEST_WAIT_MS = 2000;
/** Fewer are routine: a connection that had died while idle, a group that is still forming. */
const QUIET_FAILURES = 4;
const COMPLAINT_INTERVAL_MS = 30_000;

/** Paces the tries of one job while something that it needs is away, and reports the outage without flooding the log. */
export class BackOff {
  private failures = 0;
  private complainedAt = 0;

  constructor(
    private readonly job: string,
    private readonly longestWaitMs = LONGEST_WAIT_MS,
  ) {}

  get failing(): boolean {
    return this.failures > 0;
  }

  async failed(error: unknown, signal?: AbortSignal): Promise<void> {
    if (signal?.aborted) return;
    if (this.failures < QUIET_FAILURES) {
      log.debug({ error: describeError(error) }, `${this.job} failed`);
    } else if (Date.now() - this.complainedAt > COMPLAINT_INTERVAL_MS) {
      this.complainedAt = Date.now();
      log.warn({ error: describeError(error) }, `${this.job} failed, and will be tried again`);
    }
    await sleep(Math.min(FIRST_WAIT_MS * 2 ** this.failures++, this.longestWaitMs), signal);
  }

  succeeded(): void {
    if (this.complainedAt > 0) log.info(`${this.job} works again`);
    this.failures = this.complainedAt = 0;
  }
}

/** Ends early, without an error, when `signal` aborts. */
export function sleep(ms: number, signal?: AbortSignal): Promise<void> {
  return setTimeout(ms, undefined, { signal }).catch(() => undefined);
}

/** Rejects when `work` takes longer than `ms`. The work itself goes on. */
export function within<T>(
  ms: number,
  work: Promise<T>,
  late = () => new Error(`No answer within ${ms} ms.`),
): Promise<T> {
  return new Promise((resolve, reject) => {
    const timer = globalThis.setTimeout(() => reject(late()), ms);
    work.finally(() => clearTimeout(timer)).then(resolve, reject);
  });
}
