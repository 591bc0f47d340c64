import { setImmediate } from 'node:timers/promises';
import { topics, type DeliveryReleased, type EventAccepted } from '@godwit/contracts';
import { Consumes, type Batch } from '@godwit/kafka';
import { sleep } from '@godwit/runtime';
import { Controller } from '@nestjs/common';
import { Ctx, Payload } from '@nestjs/microservices';
import type { Delivery } from './delivery.ts';
import { EndpointDirectory } from './endpoint-directory.ts';
import { Lanes } from './lanes/lanes.ts';
import { Outcomes } from './outcomes.ts';
import { Partitions } from './partitions/partitions.ts';
import type { OpenRecord, Progress } from './partitions/progress.ts';
import { ShareMeter } from './share-meter.ts';

/**
 * How much work one turn of the event loop takes in. Each turn also handles every answer that has come, so when the
 * dispatcher itself is the limit, reading slows down and the rest waits in Kafka. At 256, a full load opened so many more
 * connections that it took 50 MiB more, for a tenth more speed.
 */
const WORK_PER_TURN = 80;
const BYTES_PER_WORK = 16 * 1024;
const DEFERRAL_WORK = 1 / 8;
/** How long a partition may be behind before its heaviest organization is set aside. */
const PATIENCE_MS = 250;
const BACKLOG_BATCHES = 16;

type WorkBatch = Batch<typeof topics.events> | Batch<typeof topics.deliveries>;

/** Fans events out into deliveries, and hands those and released ones to the lanes. It never waits for a receiver. */
@Controller()
export class WorkConsumer {
  private readonly shares = new ShareMeter();
  private readonly behindSince = new Map<number, number>();
  private readonly backlog: Promise<void>[] = [];
  private workThisTurn = 0;

  constructor(
    private readonly directory: EndpointDirectory,
    private readonly lanes: Lanes,
    private readonly outcomes: Outcomes,
    private readonly partitions: Partitions,
  ) {}

  @Consumes(topics.events)
  async events(@Payload() batch: Batch<typeof topics.events>, @Ctx() signal: AbortSignal): Promise<void> {
    if (!this.behindSince.has(batch.partition)) this.behindSince.set(batch.partition, Date.now());
    await this.read(batch, this.partitions.progressOf(batch.topic, batch.partition), signal);
    if (!batch.behind) this.behindSince.delete(batch.partition);
  }

  /** A backlog is read beside the next fetches, or every new event would wait for a whole batch of it. */
  @Consumes(topics.deliveries)
  async deliveries(@Payload() batch: Batch<typeof topics.deliveries>, @Ctx() signal: AbortSignal): Promise<void> {
    const progress = this.partitions.progressOf(batch.topic, batch.partition);
    const reading = (this.backlog.at(-1) ?? Promise.resolve())
      .then(() => this.directory.complete(batch.partition, signal))
      .then(() => this.read(batch, progress, signal))
      .catch((error: unknown) => {
        if (!signal.aborted) throw error;
      })
      .finally(() => void this.backlog.shift());
    if (this.backlog.push(reading) > BACKLOG_BATCHES) await this.backlog[0];
  }

  private async read({ partition, records }: WorkBatch, progress: Progress, signal: AbortSignal): Promise<void> {
    signal.throwIfAborted();
    for (const { offset, facts } of records) {
      const source = progress.read(offset, this.outcomes.endOf(partition));
      for (const [index, fact] of facts.entries()) {
        if (fact.kind === 'endpoints_changed') await this.directory.reach(partition, fact.endpointsOffset + 1, signal);
        if (!('body' in fact)) continue;
        const deliveries = this.deliveriesOf(fact, source, index);
        const setAside = fact.kind === 'event_accepted' && this.mustSetAside(partition, deliveries);
        for (const delivery of deliveries) {
          source.unfinished++;
          if (fact.kind === 'event_accepted' && this.directory.wasPausedAt(delivery.endpointId, offset))
            this.outcomes.miss(delivery);
          else if (setAside) this.lanes.decline(delivery);
          else this.lanes.offer(delivery);
          this.workThisTurn += (setAside ? DEFERRAL_WORK : 1) + delivery.body.length / BYTES_PER_WORK;
          if (this.workThisTurn >= WORK_PER_TURN) await this.nextTurn(signal);
        }
      }
      source.unfinished--;
      if (this.outcomes.backedUp) await this.nextTurn(signal);
    }
  }

  private deliveriesOf(fact: EventAccepted | DeliveryReleased, source: OpenRecord, sourceIndex: number): Delivery[] {
    const { organizationId, eventId, eventType } = fact;
    const released = fact.kind === 'delivery_released' ? fact : undefined;
    const endpointIds = fact.kind === 'event_accepted' ? this.match(fact, source) : [fact.endpointId];
    if (endpointIds.length === 0) return [];
    // A copy, or one hanging request would keep the whole fetched batch in memory.
    const body = Buffer.from(fact.body);
    const readAt = Date.now();
    return endpointIds
      .filter((endpointId) => !source.progress.hasOutcome(source.offset, sourceIndex, endpointId))
      .map((endpointId) => ({
        organizationId,
        endpointId,
        eventId,
        eventType,
        attemptNumber: released?.attemptNumber ?? 1,
        replayId: released?.replayId,
        body,
        startBy: released?.startBy,
        readAt,
        source,
        sourceIndex,
      }));
  }

  private match({ organizationId, eventId, eventType, acceptedAt }: EventAccepted, source: OpenRecord): string[] {
    const endpointIds = this.directory
      .subscribers(organizationId, eventType, source.offset)
      .map(({ endpointId }) => endpointId);
    source.unfinished++;
    this.outcomes.record(
      { source },
      { kind: 'event_matched', organizationId, eventId, eventType, acceptedAt, endpointIds },
    );
    return endpointIds;
  }

  /** Others may be waiting behind a burst, and deferring it is the quickest way to get to them. */
  private mustSetAside(partition: number, deliveries: Delivery[]): boolean {
    const [first] = deliveries;
    if (!first) return false;
    const { organizationId, readAt } = first;
    this.shares.note(organizationId, deliveries.length, readAt);
    const behindMs = readAt - (this.behindSince.get(partition) ?? readAt);
    return behindMs > PATIENCE_MS && this.shares.isCrowdingOut(organizationId);
  }

  private async nextTurn(signal: AbortSignal): Promise<void> {
    this.workThisTurn = 0;
    await setImmediate();
    while (this.outcomes.backedUp && !signal.aborted) await sleep(5);
    signal.throwIfAborted();
  }
}
