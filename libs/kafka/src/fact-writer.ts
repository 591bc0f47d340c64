import { randomUUID } from 'node:crypto';
import { setImmediate } from 'node:timers/promises';
import { encodeFact, encodeRecord, type EncodedFact, type Fact, type Topic } from '@godwit/contracts';
import { BackOff, sleep } from '@godwit/runtime';
import { KafkaUnavailableError, type Cluster } from './cluster.ts';
import { newProducer, produce } from './produce.ts';

/** One produce takes this much of a partition, or one record if that is larger; both fit Kafka's batch limit. */
const RECORD_BYTES = 512 * 1024;
const RECORDS_PER_PRODUCE = 250;
/**
 * A produce costs Kafka and its readers as much as dozens of facts. So one that many callers shared is followed by a rest,
 * in which they can come back for the next. A few callers never wait.
 */
const REST_PER_CALLER_MS = 0.15;
const LONGEST_REST_MS = 10;
const FEW_CALLERS = 16;

export interface WriterOptions {
  /** How long facts may gather before an idle writer sends them. Without it, they go at once. */
  lingerMs?: number;
  /** When a write gives up. Without it, a write is repeated until it works or the writer closes. */
  timeoutMs?: number;
}

interface PendingRecord extends PromiseWithResolvers<number> {
  partition: number;
  /** Unique unless the topic is compacted, so that readers can tell a record that was sent twice. */
  key: string;
  /** Null is a tombstone. */
  facts: EncodedFact[] | null;
  bytes: number;
  open: boolean;
  timer?: NodeJS.Timeout;
}

/** Writes facts to one topic, in order, by group commit: what arrives during one produce goes in the next. */
export class FactWriter<F extends Fact> {
  /** Taken, and not yet stored or given up. Callers bound this. */
  pendingBytes = 0;

  private readonly queues: PendingRecord[][];
  private readonly producer;
  private readonly backOff: BackOff;
  private readonly closing = new AbortController();
  private sending = false;
  /** Calls of `appendAll` since the last produce began. */
  private callers = 0;

  constructor(
    private readonly cluster: Cluster,
    private readonly topic: Topic<F>,
    private readonly options: WriterOptions = {},
  ) {
    this.queues = Array.from({ length: cluster.partitions }, () => []);
    this.producer = newProducer(cluster.settings);
    this.backOff = new BackOff(`Writing to ${cluster.nameOf(topic)}`);
  }

  /** Resolves with the offset of the fact's record once that is on disk. Facts of one record share the promise. */
  append(fact: F): Promise<number> {
    const encoded = encodeFact(fact);
    const partition = this.cluster.partitionOf(fact.organizationId);
    const last = this.queueOf(partition).at(-1);
    if (!last?.open || last.bytes + encoded.bytes > RECORD_BYTES) {
      return this.enqueue(partition, randomUUID(), [encoded], true);
    }
    last.facts?.push(encoded);
    last.bytes += encoded.bytes;
    this.pendingBytes += encoded.bytes;
    return last.promise;
  }

  async appendAll(facts: readonly F[]): Promise<void> {
    this.callers++;
    const stored = facts.map((fact) => this.append(fact));
    await (stored.length === 1 ? stored[0] : Promise.all(new Set(stored)));
  }

  /** For a compacted topic: replaces what `key` holds. */
  put(key: string, fact: F): Promise<number> {
    return this.enqueue(this.cluster.partitionOf(fact.organizationId), key, [encodeFact(fact)], false);
  }

  /** For a compacted topic: removes `key`. */
  async remove(key: string, organizationId: string): Promise<number> {
    const partition = this.cluster.partitionOf(organizationId);
    // Compaction removes tombstones too. An empty record follows, so that a reader can always reach the end offset.
    const [offset] = await Promise.all([
      this.enqueue(partition, key, null, false),
      this.enqueue(partition, '-', [], false),
    ]);
    return offset;
  }

  /** For a compacted topic: writes `key`, without facts, to every partition. */
  async mark(key: string): Promise<void> {
    await Promise.all(this.queues.map((_, partition) => this.enqueue(partition, key, [], false)));
  }

  /** Resolves once everything taken so far is stored or given up. */
  async flushed(): Promise<void> {
    await Promise.allSettled(this.queues.flatMap((queue) => queue.at(-1)?.promise ?? []));
  }

  /** Gives up what is not stored yet. */
  close(): void {
    this.closing.abort();
    this.producer.close();
    for (const record of this.queues.flat()) this.giveUp(record);
  }

  private enqueue(partition: number, key: string, facts: EncodedFact[] | null, open: boolean): Promise<number> {
    if (this.closing.signal.aborted) return Promise.reject(new KafkaUnavailableError('The writer is closed.'));
    const bytes = facts?.[0]?.bytes ?? 0;
    const record: PendingRecord = { ...Promise.withResolvers(), partition, key, facts, bytes, open };
    if (this.options.timeoutMs) record.timer = setTimeout(() => this.giveUp(record), this.options.timeoutMs);
    this.queueOf(partition).push(record);
    this.pendingBytes += bytes;
    if (!this.sending) void this.sendAll();
    return record.promise;
  }

  private async sendAll(): Promise<void> {
    this.sending = true;
    do {
      const { lingerMs } = this.options;
      await (lingerMs && this.pendingBytes < RECORD_BYTES ? sleep(lingerMs) : setImmediate());
      const { callers } = this;
      this.callers = 0;
      await this.send(this.queues.flatMap(nextToSend));
      if (callers > FEW_CALLERS && this.pendingBytes < RECORD_BYTES)
        await sleep(Math.min(callers * REST_PER_CALLER_MS, LONGEST_REST_MS));
    } while (this.queues.some((queue) => queue.length > 0));
    this.sending = false;
  }

  private async send(records: PendingRecord[]): Promise<void> {
    if (records.length === 0) return;
    const messages = records.map((record) => {
      record.open = false;
      return { partition: record.partition, key: record.key, value: record.facts && encodeRecord(record.facts) };
    });
    try {
      const offsets = await produce(this.producer, this.cluster.nameOf(this.topic), messages);
      this.backOff.succeeded();
      records.forEach((record, index) => this.forget(record).resolve(offsets[index] as number));
    } catch (error) {
      await this.backOff.failed(error, this.closing.signal);
    }
  }

  private giveUp(record: PendingRecord): void {
    this.forget(record).reject(new KafkaUnavailableError(`Kafka did not take a write to ${this.topic.name} in time.`));
  }

  private forget(record: PendingRecord): PendingRecord {
    const queue = this.queueOf(record.partition);
    const index = queue.indexOf(record);
    if (index >= 0) {
      queue.splice(index, 1);
      this.pendingBytes -= record.bytes;
      clearTimeout(record.timer);
    }
    return record;
  }

  private queueOf(partition: number): PendingRecord[] {
    return this.queues[partition] as PendingRecord[];
  }
}

function nextToSend(queue: PendingRecord[]): PendingRecord[] {
  let bytes = 0;
  const end = queue.findIndex(
    (record, index) => ((bytes += record.bytes) > RECORD_BYTES && index > 0) || index === RECORDS_PER_PRODUCE,
  );
  return queue.slice(0, end < 0 ? undefined : end);
}
