import type { Topic } from '@godwit/contracts';
import type { Settings } from '@godwit/runtime';
import { newProducer, produce } from './produce.ts';
import { topicName } from './topic-setup.ts';

/** One produce takes this much, or one record if that is larger. */
const PRODUCE_BYTES = 1024 * 1024;
const RECORDS_PER_PRODUCE = 250;

export interface OutgoingRecord {
  key?: Buffer | null;
  value: Buffer | null;
  headers?: Record<string, string>;
}

/** Writes records as they are, to a topic that does not hold facts. */
export class RawWriter {
  private readonly producer;
  private readonly name: string;

  constructor(settings: Settings, topic: Pick<Topic, 'name'>) {
    this.producer = newProducer(settings);
    this.name = topicName(settings, topic);
  }

  /** Resolves once all are stored. After a failure, some may be. */
  async write(partition: number, records: OutgoingRecord[]): Promise<void> {
    const sizeOf = ({ key, value, headers }: OutgoingRecord) =>
      (key?.length ?? 0) + (value?.length ?? 0) + (headers ? Buffer.byteLength(JSON.stringify(headers)) : 0);
    for (const part of inParts(records, sizeOf, { bytes: PRODUCE_BYTES, count: RECORDS_PER_PRODUCE })) {
      await produce(
        this.producer,
        this.name,
        part.map((record) => ({ ...record, partition })),
      );
    }
  }

  close(): void {
    this.producer.close();
  }
}

/** Cuts `items` into runs within both limits. An item that is too large by itself is a run of its own. */
export function* inParts<T>(
  items: T[],
  sizeOf: (item: T) => number,
  most: { bytes: number; count: number },
): Generator<T[]> {
  let [start, bytes] = [0, 0];
  for (const [index, item] of items.entries()) {
    const size = sizeOf(item);
    if (index > start && (bytes + size > most.bytes || index - start === most.count)) {
      yield items.slice(start, index);
      [start, bytes] = [index, 0];
    }
    bytes += size;
  }
  if (start < items.length) yield items.slice(start);
}
