import { topics } from '@godwit/contracts';
import { Cluster, FactWriter, readBatchesToEnd, type PartitionOwner, type Position } from '@godwit/kafka';
import type { Changes } from '@godwit/policy';
import { StoredOffsets } from '@godwit/postgres';
import { Hurry, Loop, SETTINGS, stopLoops, type Settings } from '@godwit/runtime';
import { Inject, Injectable } from '@nestjs/common';
import { Agenda, type Entry } from './agenda.ts';
import { applyBatch } from './apply-changes.ts';
import { WaitingStore } from './waiting.store.ts';

const ENDPOINTS_PER_ROUND = 200;
/** Retries that fall due close together share a round. */
const LEAST_REST_MS = 20;
const LONGEST_REST_MS = 60_000;
/** For an outcome to reach Kafka, and for clocks that differ between machines. */
const MARGIN_MS = 5000;
const TAKE_BACK_INTERVAL_MS = 5000;
const CATCH_UP_POLL_MS = 100;

/** Hands waiting deliveries to the dispatcher when they are due, as fast as each endpoint's lane answers. */
@Injectable()
export class Releaser implements PartitionOwner {
  private readonly agenda = new Agenda();
  /** For each owned partition, how far `attempts` is applied. */
  private readonly appliedTo = new Map<number, number>();
  /** Where `attempts` ended at the takeover. Until that is applied, a waiting delivery may have succeeded long ago. */
  private readonly catchUpTo = new Map<number, number>();
  /** For a partition with overdue releases: how far to apply `attempts` before believing that they have no answer. */
  private readonly doubts = new Map<number, { startByBefore: number; attemptsEnd: number }>();
  private readonly hurry = new Hurry();
  private readonly writer;
  private readonly releasing = new Loop('Releasing deliveries', () => this.release());
  private readonly takingBack = new Loop('Taking back unanswered deliveries', () => this.takeBack());

  constructor(
    @Inject(SETTINGS) private readonly settings: Settings,
    private readonly cluster: Cluster,
    private readonly offsets: StoredOffsets,
    private readonly store: WaitingStore,
  ) {
    this.writer = new FactWriter(cluster, topics.deliveries);
  }

  /** A backlog goes on only when the answers to its last window are read. */
  get hurried(): boolean {
    return this.hurry.on;
  }

  get partitions(): number[] {
    return [...this.appliedTo.keys()];
  }

  async assign(partitions: number[], signal: AbortSignal): Promise<Position[]> {
    const positions = await this.offsets.positions(topics.attempts, partitions);
    const replayPositions = await this.offsets.positions(topics.replays, partitions);
    // After a restore, the outcomes of these are in `attempts` already, and must find their rows.
    const from = new Map(replayPositions.map(({ partition, offset }) => [partition, offset]));
    await readBatchesToEnd(this.cluster, topics.replays, from, signal, async (batch) => {
      await applyBatch(this.offsets, batch);
    });
    const endpoints = await this.store.endpoints(partitions);
    const ranges = await this.cluster.ranges(topics.attempts);
    for (const { partition, offset } of positions) {
      this.appliedTo.set(partition, offset);
      this.catchUpTo.set(partition, ranges[partition]?.end ?? offset);
    }
    for (const { endpointId, partition } of endpoints) this.agenda.note(endpointId, partition, 0);
    this.releasing.wake();
    return [...positions, ...replayPositions];
  }

  revoke(partitions: number[]): void {
    for (const partition of partitions) this.appliedTo.delete(partition);
  }

  noteApplied(partition: number, attemptsOffset: number): void {
    if (this.appliedTo.has(partition)) this.appliedTo.set(partition, attemptsOffset);
  }

  wake(partition: number, wakes: Changes['wakes']): void {
    for (const [endpointId, { at, window }] of wakes) this.agenda.note(endpointId, partition, at, window);
    this.releasing.wake();
  }

  drain(): Promise<void> {
    return stopLoops([this.releasing, this.takingBack], () => this.writer.close());
  }

  private async release(): Promise<number> {
    const due = this.agenda.takeDue(Date.now(), ENDPOINTS_PER_ROUND);
    const owned = [];
    for (const entry of due) {
      const appliedTo = this.appliedTo.get(entry.partition);
      if (appliedTo === undefined) continue;
      if (appliedTo >= (this.catchUpTo.get(entry.partition) ?? 0)) owned.push(entry);
      else this.agenda.putBack(entry, Date.now() + CATCH_UP_POLL_MS);
    }
    try {
      if (owned.length > 0) await this.releaseFor(owned);
    } catch (error) {
      for (const entry of owned) this.agenda.putBack(entry, entry.at);
      throw error;
    }
    if (due.length === ENDPOINTS_PER_ROUND) return 0;
    return Math.min(Math.max(this.agenda.nextAt() - Date.now(), LEAST_REST_MS), LONGEST_REST_MS);
  }

  private async releaseFor(entries: Entry[]): Promise<void> {
    const now = Date.now();
    // A window is twice the lane's concurrency, so its second half may wait for one timeout.
    const released = await this.store.release(entries, now, now + this.settings.requestTimeoutMs + MARGIN_MS);
    if (released.length > 0) this.hurry.renew();
    // A crash here leaves them released and unanswered, until `takeBack` finds them.
    await this.writer.appendAll(released);
    const nextDue = new Map((await this.store.nextDue(entries)).map(({ endpointId, dueAt }) => [endpointId, dueAt]));
    for (const entry of entries) {
      const dueAt = nextDue.get(entry.endpointId);
      if (dueAt !== undefined) this.agenda.putBack(entry, dueAt);
    }
  }

  /** Finds releases that got lost. Their answer might only be unread, so `attempts` is first applied to its end. */
  private async takeBack(): Promise<number> {
    const startByBefore = Date.now() - this.settings.requestTimeoutMs - MARGIN_MS;
    for (const partition of await this.store.partitionsWithUnanswered(startByBefore)) {
      if (!this.appliedTo.has(partition) || this.doubts.has(partition)) continue;
      this.doubts.set(partition, {
        startByBefore,
        attemptsEnd: await this.cluster.endOffset(topics.attempts, partition),
      });
    }
    for (const [partition, doubt] of this.doubts) {
      if ((this.appliedTo.get(partition) ?? -1) < doubt.attemptsEnd) continue;
      for (const endpointId of await this.store.takeBack(partition, doubt.startByBefore)) {
        this.agenda.note(endpointId, partition, 0);
      }
      this.doubts.delete(partition);
      this.releasing.wake();
    }
    return TAKE_BACK_INTERVAL_MS;
  }
}
