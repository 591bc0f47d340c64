import { EventEmitter, once } from 'node:events';
import { ENDPOINTS_COMPLETE, topics, type EndpointSaved } from '@godwit/contracts';
import { Destination } from '@godwit/egress';
import { Cluster, Consumer, throwAwayGroup, type Batch } from '@godwit/kafka';
import { subscribes } from '@godwit/policy';
import { log, Readiness, SecretBox, StartupError } from '@godwit/runtime';
import { Injectable, type OnModuleDestroy, type OnModuleInit } from '@nestjs/common';

/** An endpoint's configuration, prepared for sending. */
export interface Endpoint extends EndpointSaved {
  destination: Destination;
}

/** Every endpoint's current configuration, followed from the `endpoints` topic. */
@Injectable()
export class EndpointDirectory implements OnModuleInit, OnModuleDestroy {
  private readonly byId = new Map<string, Endpoint>();
  private readonly byOrganization = new Map<string, Endpoint[]>();
  /** Endpoints whose latest record no key of ours opens. After a change of key, a later record mends that. */
  private readonly locked = new Map<string, { partition: number; version: number }>();
  private readonly completePartitions = new Set<number>();
  private started = false;
  private readonly nextOffsets = new Map<number, number>();
  private readonly progress = new EventEmitter().setMaxListeners(0);
  private readonly consumer: Consumer;

  constructor(
    private readonly cluster: Cluster,
    private readonly secretBox: SecretBox,
    readiness: Readiness,
  ) {
    const topic = topics.endpoints;
    this.consumer = new Consumer(cluster, {
      group: throwAwayGroup('directory'),
      topics: [topic],
      owner: {
        assign: (partitions) =>
          Promise.resolve(partitions.map((partition) => ({ topic, partition, offset: this.nextOffset(partition) }))),
      },
      handle: (batch) => this.apply(batch as Batch<typeof topic>),
    }).start();
    readiness.watch('endpoint directory', () => this.consumer.working && this.locked.size === 0);
  }

  /** A wrong encryption key stops the start. */
  async onModuleInit(): Promise<void> {
    for (const [partition, { end }] of (await this.cluster.ranges(topics.endpoints)).entries()) {
      while (this.nextOffset(partition) < end) await once(this.progress, 'read');
    }
    if (this.locked.size > 0) throw SecretBox.wrongKey();
    this.started = true;
  }

  get(endpointId: string): Endpoint | undefined {
    return this.byId.get(endpointId);
  }

  /** The endpoints that get an event which stands at `offset` in `events`. */
  subscribers(organizationId: string, eventType: string, offset: number): Endpoint[] {
    const endpoints = this.byOrganization.get(organizationId) ?? [];
    return endpoints.filter((each) => offset >= each.firstEventOffset && subscribes(each.subscriptions, eventType));
  }

  /** An event that was published during a pause is missed, even if it is read only after the resume. */
  wasPausedAt(endpointId: string, offset: number): boolean {
    const pause = this.byId.get(endpointId)?.lastPause;
    return !!pause && offset >= pause.from && offset < (pause.to ?? Infinity);
  }

  /** Resolves once the directory holds every change before `offset`. Work that needs a locked one waits here. */
  async reach(partition: number, offset: number, signal: AbortSignal): Promise<void> {
    const isLocked = () => [...this.locked.values()].some((each) => each.partition === partition);
    while (this.nextOffset(partition) < offset || isLocked()) await once(this.progress, 'read', { signal });
  }

  /** After Kafka was lost, an endpoint may be unknown only because no gateway has announced it again yet. */
  async complete(partition: number, signal: AbortSignal): Promise<void> {
    while (!this.completePartitions.has(partition)) await once(this.progress, 'read', { signal });
  }

  /** Resolves once the directory holds every change made so far. */
  async catchUp(partitions: number[], signal: AbortSignal): Promise<void> {
    const ranges = await this.cluster.ranges(topics.endpoints);
    for (const partition of partitions) await this.reach(partition, ranges[partition]?.end ?? 0, signal);
  }

  onModuleDestroy(): Promise<void> {
    return this.consumer.stop();
  }

  private nextOffset(partition: number): number {
    return this.nextOffsets.get(partition) ?? 0;
  }

  private apply({ partition, records, nextOffset }: Batch<typeof topics.endpoints>): void {
    for (const { key, facts, tombstone } of records) {
      if (key === ENDPOINTS_COMPLETE) this.completePartitions.add(partition);
      if (tombstone) this.remove(key);
      for (const fact of facts) this.open(fact, partition);
    }
    this.nextOffsets.set(partition, nextOffset);
    this.progress.emit('read');
  }

  private open(fact: EndpointSaved, partition: number): void {
    const { endpointId, version } = fact;
    if (((this.locked.get(endpointId) ?? this.byId.get(endpointId))?.version ?? 0) > version) return;
    try {
      this.add({ ...fact, destination: new Destination(fact, this.secretBox) });
    } catch (error) {
      if (!(error instanceof StartupError)) throw error;
      if (this.started && this.locked.size === 0) log.error(`Deliveries are held back. ${error.message}`);
      this.locked.set(endpointId, { partition, version });
    }
  }

  private add(endpoint: Endpoint): void {
    this.remove(endpoint.endpointId);
    this.byId.set(endpoint.endpointId, endpoint);
    this.byOrganization.set(endpoint.organizationId, [
      ...(this.byOrganization.get(endpoint.organizationId) ?? []),
      endpoint,
    ]);
  }

  private remove(endpointId: string): void {
    this.locked.delete(endpointId);
    const endpoint = this.byId.get(endpointId);
    if (!endpoint) return;
    this.byId.delete(endpointId);
    const others = this.byOrganization.get(endpoint.organizationId)?.filter((each) => each !== endpoint) ?? [];
    if (others.length > 0) this.byOrganization.set(endpoint.organizationId, others);
    else this.byOrganization.delete(endpoint.organizationId);
  }
}
