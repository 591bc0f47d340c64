import { BackOff, sleep, within } from './back-off.ts';

const STOP_PATIENCE_MS = 5000;
const LONGEST_SWEEP_INTERVAL_MS = 60_000;

/** Runs one step again and again, never two at once. A step answers how many milliseconds to rest after it. */
export class Loop {
  private readonly stopping = new AbortController();
  private resting = new AbortController();
  private readonly finished: Promise<void>;

  constructor(job: string, step: () => Promise<number>, longestBackOffMs?: number) {
    this.finished = this.run(new BackOff(job, longestBackOffMs), step);
  }

  /** Cuts the rest short; during a step, skips the rest after it. */
  wake(): void {
    this.resting.abort();
  }

  /** Waits for the step under way. */
  async stop(): Promise<void> {
    this.stopping.abort();
    this.wake();
    await this.finished;
  }

  private async run(backOff: BackOff, step: () => Promise<number>): Promise<void> {
    // Lets the owner's constructor finish before the first step uses it.
    await Promise.resolve();
    while (!this.stopping.signal.aborted) {
      this.resting = new AbortController();
      try {
        const restMs = await step();
        backOff.succeeded();
        await sleep(restMs, this.resting.signal);
      } catch (error) {
        await backOff.failed(error, this.stopping.signal);
      }
    }
  }
}

/** Gives the steps under way a few seconds. Then `close` must fail whatever they still wait for. */
export async function stopLoops(loops: Loop[], close: () => void): Promise<void> {
  const stopped = Promise.all(loops.map((loop) => loop.stop()));
  await within(STOP_PATIENCE_MS, stopped).catch(() => undefined);
  close();
  await stopped;
}

/** The rest between two sweeps for what has outlived the retention. */
export function sweepIntervalMs(retentionMs: number): number {
  return Math.min(retentionMs / 4, LONGEST_SWEEP_INTERVAL_MS);
}
