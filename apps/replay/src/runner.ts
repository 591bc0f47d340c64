import { topics } from '@godwit/contracts';
import { Cluster, type PartitionOwner, type Position } from '@godwit/kafka';
import { StoredOffsets } from '@godwit/postgres';
import { Hurry, Loop, stopLoops } from '@godwit/runtime';
import { Injectable } from '@nestjs/common';
import { ProgressStore } from './progress.store.ts';
import { Replayer } from './replayer.ts';

/** Each holds one answer of the ledger at a time, which is what bounds memory. */
const WORKERS = 4;
const SEARCH_INTERVAL_MS = 10_000;
const AFTER_FAILURE_MS = 500;

/** Gives the endpoints that have replays turns at the {@link Replayer}, one short step each. */
@Injectable()
export class Runner implements PartitionOwner {
  /**
   * For each owned partition, how far `attempts` must be read before work starts, or null once it is.
   * A former owner may have sent more than it stored, and the outcomes show that.
   */
  private readonly catchUpTo = new Map<number, number | null>();
  /** Only a hint: the table holds the truth. */
  private readonly turns = new Map<string, { partition: number; at: number }>();
  private readonly hurry = new Hurry();
  private readonly stepping = new Set<string>();
  private readonly workers = Array.from({ length: WORKERS }, () => new Loop('Replaying', () => this.work()));
  private readonly searching = new Loop('Looking for replays', () => this.search());

  constructor(
    private readonly cluster: Cluster,
    private readonly offsets: StoredOffsets,
    private readonly store: ProgressStore,
    private readonly replayer: Replayer,
  ) {}

  get hurried(): boolean {
    return this.hurry.on;
  }

  async assign(partitions: number[]): Promise<Position[]> {
    const positions = await this.offsets.positions(topics.attempts, partitions, (transaction, partition) =>
      this.store.startOver(transaction, partition),
    );
    const ranges = await this.cluster.ranges(topics.attempts);
    for (const { partition, offset } of positions) {
      this.catchUpTo.set(partition, ranges[partition]?.end ?? offset);
      this.noteApplied(partition, offset);
    }
    return positions;
  }

  revoke(partitions: number[]): void {
    for (const partition of partitions) this.catchUpTo.delete(partition);
  }

  noteApplied(partition: number, offset: number): void {
    if (offset < (this.catchUpTo.get(partition) ?? Infinity)) return;
    this.catchUpTo.set(partition, null);
    this.searching.wake();
  }

  wake(endpointId: string, partition: number, at = 0): void {
    this.turns.set(endpointId, { partition, at: Math.min(at, this.turns.get(endpointId)?.at ?? at) });
    this.hurry.renew();
    for (const worker of this.workers) worker.wake();
  }

  drain(): Promise<void> {
    return stopLoops([this.searching, ...this.workers], () => this.replayer.close());
  }

  private mayWorkOn(partition: number): boolean {
    return this.catchUpTo.get(partition) === null;
  }

  private async search(): Promise<number> {
    const partitions = [...this.catchUpTo.keys()].filter((partition) => this.mayWorkOn(partition));
    for (const { endpointId, partition } of await this.store.endpointsWithWork(partitions)) {
      this.wake(endpointId, partition);
    }
    return SEARCH_INTERVAL_MS;
  }

  private async work(): Promise<number> {
    let restMs = SEARCH_INTERVAL_MS;
    for (const [endpointId, { partition, at }] of this.turns) {
      if (this.stepping.has(endpointId)) continue;
      restMs = Math.min(restMs, at - Date.now());
      if (restMs > 0) continue;
      this.turns.delete(endpointId);
      if (this.mayWorkOn(partition)) await this.step(endpointId, partition);
      return 0;
    }
    return restMs;
  }

  /** An endpoint that wants another turn goes to the end of the line. */
  private async step(endpointId: string, partition: number): Promise<void> {
    let restMs: number | undefined = AFTER_FAILURE_MS;
    this.stepping.add(endpointId);
    try {
      restMs = await this.replayer.step(endpointId);
    } finally {
      this.stepping.delete(endpointId);
      if (restMs !== undefined) this.wake(endpointId, partition, Date.now() + restMs);
    }
  }
}
