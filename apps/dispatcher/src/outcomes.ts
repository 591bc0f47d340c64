import { topics, type EventMatched, type Outcome, type OutcomeBase } from '@godwit/contracts';
import { Cluster, FactWriter } from '@godwit/kafka';
import { tally } from '@godwit/runtime';
import { Injectable, type OnModuleDestroy } from '@nestjs/common';
import type { Delivery } from './delivery.ts';
import { MAX_WINDOW } from './lanes/lane.ts';

/** Nobody waits for an outcome, so they go in bulk. This is also the traffic that a crash sends again. */
const LINGER_MS = 50;
const MAX_PENDING_BYTES = 16 * 1024 * 1024;

const recorded = tally('godwit_outcomes_total', 'What became of the work that the dispatcher read', 'outcome', [
  'event_matched',
  'attempt_succeeded',
  'attempt_failed',
  'delivery_deferred',
  'delivery_missed',
  'delivery_cancelled',
]);

/** Stores in `attempts` what became of each delivery. Only then is its work finished. */
@Injectable()
export class Outcomes implements OnModuleDestroy {
  private readonly writer;
  private readonly ends = new Map<number, number>();

  constructor(private readonly cluster: Cluster) {
    this.writer = new FactWriter(cluster, topics.attempts, { lingerMs: LINGER_MS });
  }

  /** Reading has to wait while this is true. */
  get backedUp(): boolean {
    return this.writer.pendingBytes > MAX_PENDING_BYTES;
  }

  /** `attempts` is at least this long, and every outcome that is not stored yet will stand after it. */
  endOf(partition: number): number {
    return this.ends.get(partition) ?? 0;
  }

  noteEnd(partition: number, offset: number): void {
    if (offset > this.endOf(partition)) this.ends.set(partition, offset);
  }

  record({ source }: Pick<Delivery, 'source'>, outcome: Outcome | EventMatched): void {
    recorded[outcome.kind]++;
    this.writer.append(outcome).then(
      (offset) => {
        this.noteEnd(this.cluster.partitionOf(outcome.organizationId), offset + 1);
        source.unfinished--;
      },
      // The writer gives up only at shutdown, and the work then stays unfinished.
      () => undefined,
    );
  }

  defer(delivery: Delivery, window: number): void {
    const { eventType, readAt, body } = delivery;
    this.record(delivery, {
      kind: 'delivery_deferred',
      ...outcomeOf(delivery, window),
      eventType,
      dueAt: readAt,
      body,
    });
  }

  miss(delivery: Delivery): void {
    const { eventType, body } = delivery;
    this.record(delivery, {
      kind: 'delivery_missed',
      ...outcomeOf(delivery, MAX_WINDOW),
      eventType,
      at: Date.now(),
      body,
    });
  }

  cancel(delivery: Delivery): void {
    this.record(delivery, { kind: 'delivery_cancelled', ...outcomeOf(delivery, MAX_WINDOW), at: Date.now() });
  }

  flushed(): Promise<void> {
    return this.writer.flushed();
  }

  onModuleDestroy(): void {
    this.writer.close();
  }
}

export function outcomeOf(delivery: Delivery, window: number): OutcomeBase {
  return {
    organizationId: delivery.organizationId,
    endpointId: delivery.endpointId,
    eventId: delivery.eventId,
    attemptNumber: delivery.attemptNumber,
    replayId: delivery.replayId,
    release: delivery.startBy,
    sourceOffset: delivery.source.offset,
    sourceIndex: delivery.sourceIndex,
    window,
  };
}
