import type pg from 'pg';
import { checkWholeNumbers, LONGEST_TIMER_MS } from '../options.ts';
import { Database, type OnError } from './database.ts';
import { Queue, type Claim } from './queue.ts';
import { runHandler, type Handler } from './run-handler.ts';
import type { Tables } from './tables.ts';

export interface WorkerOptions {
  /** How many handlers run at once, each on a connection of its own. 8 by default. */
  concurrency?: number;
  /** A try that takes longer has failed. 30 s by default. */
  timeoutMs?: number;
  /** The waits between tries: 1 s, 10 s, 1 min, 10 min, 1 h and 6 h by default. Then the event is set aside. */
  retryWaitsMs?: readonly number[];
  /** How often it looks for due retries, and for events that other processes stored. 500 ms by default. */
  pollMs?: number;
  /** How long an id is remembered after it was last seen. 30 days by default. */
  keepIdsMs?: number;
}

const MINUTE_MS = 60_000;
const HOUR_MS = 60 * MINUTE_MS;
const RETRY_WAITS_MS = [1000, 10_000, MINUTE_MS, 10 * MINUTE_MS, HOUR_MS, 6 * HOUR_MS];
/** Godwit's retries span under three days, and a failed attempt can be replayed for three more. */
const KEEP_IDS_MS = 30 * 24 * HOUR_MS;
const WAIT_AFTER_FAULT_MS = 1000;

/** Hands each stored event to the handler until that succeeds, and prunes old ids. */
export class Worker {
  private readonly options: Required<Omit<WorkerOptions, 'retryWaitsMs'>>;
  private readonly database: Database;
  private readonly queue: Queue;
  private readonly running = new Set<Promise<void>>();
  private readonly stopped: Promise<void>;
  private stopping = false;
  private endNap: (() => void) | undefined;
  private recoverAtMs = 0;
  private pruneAtMs = 0;

  constructor(
    config: pg.PoolConfig,
    private readonly tables: Tables,
    private readonly handler: Handler,
    private readonly onError: OnError,
    options: WorkerOptions,
  ) {
    const { concurrency = 8, timeoutMs = 30_000, pollMs = 500 } = options;
    const { retryWaitsMs = RETRY_WAITS_MS, keepIdsMs = KEEP_IDS_MS } = options;
    checkWholeNumbers({ concurrency, timeoutMs, pollMs }, LONGEST_TIMER_MS);
    checkWholeNumbers({ keepIdsMs });
    for (const waitMs of retryWaitsMs) checkWholeNumbers({ 'Each of retryWaitsMs': waitMs });
    this.options = { concurrency, timeoutMs, pollMs, keepIdsMs };
    this.database = new Database(config, concurrency + 1);
    this.queue = new Queue(this.database, tables, retryWaitsMs);
    this.stopped = this.run();
  }

  /** Makes it look for work now. */
  wake(): void {
    this.endNap?.();
  }

  /** Takes no more events, and waits for the handlers that are running. */
  stop(): Promise<void> {
    this.stopping = true;
    this.wake();
    return this.stopped;
  }

  private async run(): Promise<void> {
    while (!this.stopping) {
      // Begun before the round, so that a wake-up during it is not lost.
      const nap = new Promise<void>((resolve) => (this.endNap = resolve));
      const timer = setTimeout(() => this.wake(), this.options.pollMs);
      try {
        await this.recover();
        await this.prune();
        await this.startWaiting();
        await nap;
      } catch (cause) {
        this.onError(new Error('The webhook worker cannot use its database, and will try again.', { cause }));
        await new Promise((resolve) => setTimeout(resolve, WAIT_AFTER_FAULT_MS));
      }
      clearTimeout(timer);
    }
    await Promise.all(this.running);
    await this.database.pool.end();
  }

  private async startWaiting(): Promise<void> {
    const room = this.options.concurrency - this.running.size;
    if (room === 0 || this.stopping) return;
    for (const claim of await this.queue.claimWaiting(room)) {
      const done = this.tryOnce(claim).finally(() => {
        this.running.delete(done);
        this.wake();
      });
      this.running.add(done);
    }
  }

  /**
   * Any of the events that were running when a process died may have killed it. Each now runs alone, or the guilty
   * one would go on using up the tries of the others.
   */
  private async recover(): Promise<void> {
    if (performance.now() < this.recoverAtMs) return;
    if (await this.queue.hasInterrupted()) {
      for (const { id } of await this.queue.setAsideKillers())
        this.onError(new Error(`The process ended during the last try of webhook ${id}, which is set aside.`));
      await Promise.all(this.running);
      for (let count = 0; count < this.options.concurrency && !this.stopping; count++) {
        const claim = await this.queue.claimInterrupted();
        if (!claim) break;
        await this.tryOnce(claim);
      }
    }
    this.recoverAtMs = performance.now() + this.options.pollMs;
  }

  private async prune(): Promise<void> {
    if (performance.now() < this.pruneAtMs) return;
    // Set first, so that a prune that keeps failing does not keep the worker from its events.
    this.pruneAtMs = performance.now() + MINUTE_MS;
    if (await this.queue.prune(this.options.keepIdsMs)) this.pruneAtMs = 0;
  }

  private async tryOnce(claim: Claim): Promise<void> {
    try {
      await runHandler(this.database, this.tables, this.handler, this.options.timeoutMs, claim);
    } catch (cause) {
      const outlook = await this.queue.recordFailure(claim, cause).then(
        () => (this.queue.isLast(claim) ? 'It is set aside.' : 'It will be tried again.'),
        () => 'That could not be recorded, so it counts as interrupted.',
      );
      this.onError(new Error(`Try ${claim.tries} of webhook ${claim.id} failed. ${outlook}`, { cause }));
    }
  }
}
