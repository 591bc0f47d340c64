import type { Topic } from '@godwit/contracts';
import { BackOff, sleep, within } from '@godwit/runtime';
import type { Consumer as KafkaConsumer, EachBatchPayload } from 'kafkajs';
import { togetherAssigner } from './assigner.ts';
import type { Batch, PartitionOwner } from './batch.ts';
import { Client } from './client.ts';
import type { Cluster, Commit } from './cluster.ts';
import { measureBatch } from './consumer-metrics.ts';
import { Pace } from './pace.ts';
import { rawRecords, RecordReader } from './record-reader.ts';
import { Tenures } from './tenures.ts';
import { MAX_BATCH_BYTES } from './topic-setup.ts';

/** Kafka's default minimum. It is how long the partitions of a dead process stay unread. */
const SESSION_TIMEOUT_MS = 6000;
const REBALANCE_TIMEOUT_MS = 30_000;
const HEARTBEAT_MS = 1000;
const LONG_POLL_MS = 400;
/** How soon new partitions of a foreign topic are noticed. */
const FOREIGN_METADATA_AGE_MS = 5000;

export interface ConsumerOptions {
  group: string;
  topics: Topic[];
  owner: PartitionOwner;
  /** A batch that it throws on comes again after a pause. `signal` aborts when the partition is lost or at shutdown. */
  handle: (batch: Batch, signal: AbortSignal) => Promise<void> | void;
  /** The least time between fetches while not behind, so that work that is not urgent comes in bulk. */
  paceMs?: number;
  /** Commits what is handled every second, only so that the group's lag can be seen. */
  showsProgress?: boolean;
  /** Has metrics. Not for a throw-away group, whose name would be a new label each time. */
  measured?: boolean;
}

/** One stay in a consumer group, on one kafkajs client. It ends at the first fault that kafkajs does not get over. */
export class Membership {
  private readonly client: Client;
  private readonly consumer: KafkaConsumer;
  private readonly reader: RecordReader;
  private readonly backOff: BackOff;
  private readonly pace: Pace;
  private readonly foreign: boolean;
  private readonly tenures: Tenures;
  private readonly ended = Promise.withResolvers<unknown>();
  private memberId: string | undefined;
  private contactAt = Date.now();
  private tickAt = performance.now();
  private heartbeat: (() => Promise<void>) | undefined;
  private handling: Promise<void> = Promise.resolve();
  private draining = false;
  private shownProgress = '';

  constructor(
    private readonly cluster: Cluster,
    private readonly options: ConsumerOptions,
  ) {
    this.client = new Client(cluster.settings);
    this.reader = new RecordReader(cluster);
    this.backOff = new BackOff(`The work of ${options.group}`);
    this.pace = new Pace(options.paceMs ?? 0);
    this.tenures = new Tenures(options.group, options.owner, (partition) => this.seek(partition));
    this.foreign = options.topics.some(({ foreign }) => foreign);
    this.consumer = this.client.kafka.consumer({
      groupId: cluster.groupId(options.group),
      partitionAssigners: [togetherAssigner(this.foreign ? undefined : cluster.partitions)],
      metadataMaxAge: this.foreign ? FOREIGN_METADATA_AGE_MS : undefined,
      sessionTimeout: SESSION_TIMEOUT_MS,
      rebalanceTimeout: REBALANCE_TIMEOUT_MS,
      heartbeatInterval: HEARTBEAT_MS,
      maxWaitTimeInMs: LONG_POLL_MS,
      maxBytesPerPartition: MAX_BATCH_BYTES,
      maxBytes: 4 * MAX_BATCH_BYTES,
      allowAutoTopicCreation: false,
      retry: { retries: 5, initialRetryTime: 50, maxRetryTime: 500, restartOnFailure: () => Promise.resolve(false) },
    });
  }

  /** False once Kafka may have given the partitions to someone else, as after a long freeze. */
  get inTouch(): boolean {
    return this.memberId !== undefined && Date.now() - this.contactAt < SESSION_TIMEOUT_MS && !this.evicted;
  }

  /**
   * True for good once this process has stood still for a whole session. It is known at the first instruction after
   * the freeze, when old answers still wait in the sockets and Kafka has not said so yet.
   */
  get evicted(): boolean {
    return performance.now() - this.tickAt > SESSION_TIMEOUT_MS;
  }

  get working(): boolean {
    return this.inTouch && !this.backOff.failing && this.tenures.allPrepared;
  }

  /** Resolves with the cause of the end. */
  async run(onJoin: () => void): Promise<unknown> {
    const { consumer } = this;
    consumer.on(consumer.events.CRASH, ({ payload }) => this.ended.resolve(payload.error));
    consumer.on(consumer.events.HEARTBEAT, () => (this.contactAt = Date.now()));
    consumer.on(consumer.events.FETCH, () => this.pace.fetched());
    consumer.on(consumer.events.GROUP_JOIN, ({ payload }) => {
      this.joined(payload.memberId, Object.values(payload.memberAssignment)[0] ?? []);
      onJoin();
    });
    const timer = setInterval(() => this.keepAlive(), HEARTBEAT_MS);
    this.start().catch(this.ended.resolve);

    const cause = await this.ended.promise;
    clearInterval(timer);
    this.client.discard();
    this.reader.close();
    consumer.stop().catch(() => undefined);
    this.tenures.revoke(this.tenures.partitions);
    this.memberId = undefined;
    await Promise.all([this.handling, this.tenures.preparing]);
    return cause;
  }

  commit(commits: Commit[]): Promise<void> {
    return this.consumer.commitOffsets(
      commits.map(({ topic, offset, ...rest }) => ({
        ...rest,
        topic: this.cluster.nameOf(topic),
        offset: String(offset),
      })),
    );
  }

  /** Ends the flow of batches, and stays in the group. */
  async stopReading(): Promise<void> {
    this.draining = true;
    this.tenures.abortWork();
    await Promise.all([this.handling, this.tenures.preparing]);
  }

  async leave(): Promise<void> {
    await within(4 * LONG_POLL_MS, this.consumer.disconnect()).catch(() => undefined);
    this.ended.resolve(undefined);
  }

  private async start(): Promise<void> {
    await this.consumer.connect();
    const topics = this.options.topics.map((topic) => this.cluster.nameOf(topic));
    await this.consumer.subscribe({ topics, fromBeginning: true });
    await this.consumer.run({
      autoCommit: false,
      eachBatchAutoResolve: false,
      eachBatch: (payload) => (this.handling = this.take(payload)),
    });
  }

  /** kafkajs sends heartbeats only between batches, and tells nobody when it is stuck. */
  private keepAlive(): void {
    if (this.evicted) {
      this.ended.resolve(new Error('The process stood still for longer than its session lasts.'));
      return;
    }
    this.tickAt = performance.now();
    // kafkajs meets the same error in its own next heartbeat, and acts on it there.
    this.heartbeat?.().catch(() => undefined);
    if (this.options.showsProgress && this.inTouch) this.showProgress();
    if (Date.now() - this.contactAt > REBALANCE_TIMEOUT_MS + SESSION_TIMEOUT_MS) {
      this.ended.resolve(new Error('The group coordinator does not answer.'));
    }
  }

  private showProgress(): void {
    const commits = this.tenures.positions.map((position) => ({ ...position, metadata: '' }));
    const progress = commits.map(({ partition, offset }) => `${partition}:${offset}`).join();
    if (progress === this.shownProgress) return;
    this.shownProgress = progress;
    this.commit(commits).catch(() => (this.shownProgress = ''));
  }

  private joined(memberId: string, partitions: number[]): void {
    // With a new member id we were out of the group for a while, and others may have worked on any partition.
    // A foreign topic may have been deleted and made again.
    const kept =
      memberId === this.memberId && !this.foreign ? partitions.filter((partition) => this.tenures.get(partition)) : [];
    this.memberId = memberId;
    this.contactAt = Date.now();
    this.tenures.revoke(this.tenures.partitions.filter((partition) => !kept.includes(partition)));
    // kafkajs forgets its positions at every join.
    for (const partition of kept) this.seek(partition);

    if (!this.draining) this.tenures.gain(partitions.filter((partition) => !kept.includes(partition)));
  }

  private seek(partition: number): void {
    const next = this.tenures.get(partition)?.next;
    if (!next) return;
    for (const each of this.options.topics) {
      const [topic, offset] = [this.cluster.nameOf(each), next.get(each)];
      if (offset === undefined) this.consumer.pause([{ topic, partitions: [partition] }]);
      else this.consumer.seek({ topic, partition, offset: String(offset) });
    }
  }

  /** Never throws, since some errors would stop kafkajs for good. What it leaves unresolved is fetched again. */
  private async take(payload: EachBatchPayload): Promise<void> {
    const { topic: name, partition, messages, highWatermark } = payload.batch;
    const tenure = this.tenures.get(partition);
    if (this.draining) return sleep(LONG_POLL_MS / 4);
    if (!tenure?.next) return Promise.race([this.tenures.preparing, sleep(LONG_POLL_MS)]);
    const topic = this.options.topics.find((each) => this.cluster.nameOf(each) === name) as Topic;
    if (payload.isStale() || !tenure.next.has(topic)) return;

    const nextOffset = Number(payload.batch.lastOffset()) + 1;
    const behind = nextOffset < Number(highWatermark);
    this.heartbeat = () => payload.heartbeat();
    try {
      await this.pace.beforeBatch(behind, this.options.owner.hurried);
      const content = topic.foreign
        ? { records: [], raw: rawRecords(messages) }
        : { records: await this.reader.read(topic, partition, messages) };
      tenure.lost.signal.throwIfAborted();
      await this.options.handle({ topic, partition, ...content, nextOffset, behind }, tenure.lost.signal);
      tenure.next.set(topic, nextOffset);
      if (this.options.measured) measureBatch(this.options.group, topic.name, messages);
      // A join during the batch has planned a seek to its start.
      if (payload.isStale()) this.seek(partition);
      else payload.resolveOffset(String(nextOffset - 1));
      this.backOff.succeeded();
    } catch (error) {
      await this.backOff.failed(error, tenure.lost.signal);
    } finally {
      this.heartbeat = undefined;
    }
  }
}
