import type { Fact, FactOf, Topic } from '@godwit/contracts';

export interface FactRecord<F extends Fact> {
  offset: number;
  key: string;
  tombstone: boolean;
  /** Empty for a tombstone, a repeat of an earlier record, and a record that was parked. */
  facts: F[];
}

/** Consecutive records of one partition; never empty. */
export interface Batch<T extends Topic = Topic> {
  topic: T;
  partition: number;
  records: FactRecord<FactOf<T>>[];
  nextOffset: number;
  /** More records were already waiting when these were fetched. */
  behind: boolean;
}

/** A record as its producer wrote it. */
export interface RawRecord {
  offset: number;
  timestamp: number;
  key: Buffer | null;
  value: Buffer | null;
  /** Set when this stands for a batch of records that could not be unpacked. */
  fault?: string;
}

/** A batch of a foreign topic, which has no `records`. `raw` is empty when there were only aborted ones. */
export interface ForeignBatch extends Batch {
  raw: RawRecord[];
}

export interface Position {
  topic: Topic;
  partition: number;
  offset: number;
}

/** The stateful side of a consumer. One partition number stands for that partition of every topic that it reads. */
export interface PartitionOwner {
  /** While this is true, work waits for the next batch, and a paced consumer fetches more often. */
  readonly hurried?: boolean;
  /**
   * Prepares new partitions and answers where to start in each topic; what it leaves out is not read.
   * It is called again if it throws. `signal` aborts when the answer is no longer wanted.
   */
  assign(partitions: number[], signal: AbortSignal): Promise<Position[]>;
  /** Someone else may already own these. */
  revoke?(partitions: number[]): void;
  /** At shutdown, after the last batch and while the partitions are still held. */
  drain?(): Promise<void>;
}
