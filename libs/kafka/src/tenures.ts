import { BackOff } from '@godwit/runtime';
import type { PartitionOwner, Position } from './batch.ts';

/** One spell of owning a partition. */
export interface Tenure {
  lost: AbortController;
  /** The next offset of each topic that is read. Absent until the owner has prepared the partition. */
  next?: Map<Position['topic'], number>;
}

/** The partitions that a consumer holds. It has the owner prepare each before it is read, and tells it of each loss. */
export class Tenures {
  /** Resolves when every partition gained so far is prepared, or lost again. */
  preparing: Promise<void> = Promise.resolve();
  private readonly held = new Map<number, Tenure>();

  /** `begin` is called for each partition once it can be read. */
  constructor(
    private readonly group: string,
    private readonly owner: PartitionOwner,
    private readonly begin: (partition: number) => void,
  ) {}

  get partitions(): number[] {
    return [...this.held.keys()];
  }

  get allPrepared(): boolean {
    return [...this.held.values()].every(({ next }) => next);
  }

  get positions(): Position[] {
    return [...this.held].flatMap(([partition, { next = [] }]) =>
      [...next].map(([topic, offset]) => ({ topic, partition, offset })),
    );
  }

  get(partition: number): Tenure | undefined {
    return this.held.get(partition);
  }

  gain(partitions: number[]): void {
    const fresh = new Map<number, Tenure>(partitions.map((partition) => [partition, { lost: new AbortController() }]));
    for (const [partition, tenure] of fresh) this.held.set(partition, tenure);
    // One at a time, so that a late preparation cannot overwrite the owner's state for a newer tenure.
    this.preparing = this.preparing.then(() => this.prepare(fresh));
  }

  revoke(partitions: number[]): void {
    for (const partition of partitions) {
      this.held.get(partition)?.lost.abort();
      this.held.delete(partition);
    }
    if (partitions.length > 0) this.owner.revoke?.(partitions);
  }

  /** Calls off the work on every partition, and keeps them. */
  abortWork(): void {
    for (const { lost } of this.held.values()) lost.abort();
  }

  private async prepare(fresh: Map<number, Tenure>): Promise<void> {
    const backOff = new BackOff(`Taking over partitions for ${this.group}`);
    for (;;) {
      const held = [...fresh].filter(([, { lost }]) => !lost.signal.aborted);
      if (held.length === 0) return;
      const signal = AbortSignal.any(held.map(([, { lost }]) => lost.signal));
      try {
        const partitions = held.map(([partition]) => partition);
        const positions = await this.owner.assign(partitions, signal);
        if (signal.aborted) {
          this.owner.revoke?.(partitions);
          continue;
        }
        for (const [partition, tenure] of held) {
          const own = positions.filter((position) => position.partition === partition);
          tenure.next = new Map(own.map(({ topic, offset }) => [topic, offset]));
          this.begin(partition);
        }
        backOff.succeeded();
        return;
      } catch (error) {
        await backOff.failed(error, signal);
      }
    }
  }
}
