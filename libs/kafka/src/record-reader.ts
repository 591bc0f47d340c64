import { NewerRecordError, type Fact, type Topic } from '@godwit/contracts';
import { describeError, log, StartupError } from '@godwit/runtime';
import type { FactRecord, RawRecord } from './batch.ts';
import type { Cluster } from './cluster.ts';
import { parkedRecords } from './consumer-metrics.ts';
import { decodeOnce } from './decode-once.ts';
import { newProducer, produce } from './produce.ts';
import type { FetchedMessage } from './record-set.ts';
import { parkedTopic } from './topic-setup.ts';

/** A writer repeats a record right after the original, so a short memory is enough. */
const REMEMBERED_KEYS = 4096;

/** Turns Kafka's messages into facts. It drops a writer's repeats, and parks what cannot be read. */
export class RecordReader {
  private readonly firstOffsets = new Map<string, number>();
  private readonly producer;

  constructor(private readonly cluster: Cluster) {
    this.producer = newProducer(cluster.settings);
  }

  async read<F extends Fact>(topic: Topic<F>, partition: number, messages: FetchedMessage[]): Promise<FactRecord<F>[]> {
    const records: FactRecord<F>[] = [];
    for (const message of messages) {
      const key = message.key?.toString() ?? '';
      const tombstone = !message.value && !message.gap && !message.fault;
      const record: FactRecord<F> = { offset: Number(message.offset), key, tombstone, facts: [] };
      records.push(record);
      if (message.fault) await this.park(topic, partition, message, message.fault);
      if (!message.value || (!topic.compacted && this.isRepeat(record))) continue;
      try {
        record.facts = decodeOnce(topic, key, message.value);
      } catch (error) {
        if (error instanceof NewerRecordError) {
          // No retry can help. An unhandled rejection makes the process drain, and end with this message.
          void Promise.reject(new StartupError(error.message));
          throw error;
        }
        await this.park(topic, partition, message, describeError(error));
      }
    }
    return records;
  }

  close(): void {
    this.producer.close();
  }

  private isRepeat({ key, offset }: FactRecord<Fact>): boolean {
    const first = this.firstOffsets.get(key);
    if (first !== undefined) return first < offset;
    if (this.firstOffsets.size === REMEMBERED_KEYS)
      this.firstOffsets.delete(this.firstOffsets.keys().next().value ?? '');
    if (key) this.firstOffsets.set(key, offset);
    return false;
  }

  private async park(
    topic: Topic,
    partition: number,
    { offset, value }: FetchedMessage,
    reason: string,
  ): Promise<void> {
    const key = `${this.cluster.nameOf(topic)}/${partition}/${offset}`;
    const parked = this.cluster.nameOf(parkedTopic);
    await produce(this.producer, parked, [{ partition, key, value, headers: { reason: reason.slice(0, 1000) } }]);
    parkedRecords.inc();
    log.error(`The record ${key} is unreadable, and was copied to ${parked}`);
  }
}

export function rawRecords(messages: FetchedMessage[]): RawRecord[] {
  return messages
    .filter(({ gap }) => !gap)
    .map(({ offset, timestamp, key, value, fault }) => ({
      offset: Number(offset),
      timestamp: Number(timestamp),
      key,
      value,
      fault,
    }));
}
