import { randomUUID } from 'node:crypto';
import type { FactOf, Topic } from '@godwit/contracts';
import type { Batch } from './batch.ts';
import type { Cluster } from './cluster.ts';
import { Consumer } from './consumer.ts';

/** kafkajs reads only in a group. This one commits nothing, so Kafka forgets it when its only member leaves. */
export function throwAwayGroup(purpose: string): string {
  return `${purpose}.${randomUUID()}`;
}

/**
 * Visits every fact from an offset in each of some partitions to where they end now, and perhaps a few beyond.
 * Answers those ends, for all partitions.
 */
export function readToEnd<T extends Topic>(
  cluster: Cluster,
  topic: T,
  from: ReadonlyMap<number, number>,
  signal: AbortSignal,
  visit: (fact: FactOf<T>, partition: number, offset: number) => void,
): Promise<number[]> {
  return readBatchesToEnd(cluster, topic, from, signal, ({ records, partition }) => {
    for (const { facts, offset } of records) for (const fact of facts) visit(fact, partition, offset);
  });
}

/** The same by the batch, which also shows tombstones. A batch that `visit` throws on comes again. */
export async function readBatchesToEnd<T extends Topic>(
  cluster: Cluster,
  topic: T,
  from: ReadonlyMap<number, number>,
  signal: AbortSignal,
  visit: (batch: Batch<T>) => Promise<void> | void,
): Promise<number[]> {
  const ranges = await cluster.ranges(topic);
  const ends = ranges.map(({ end }) => end);
  const unread = new Map(
    ranges.flatMap(({ start, end }, partition) => {
      const offset = Math.max(from.get(partition) ?? end, start);
      return offset < end ? [[partition, offset]] : [];
    }),
  );
  if (unread.size === 0) return ends;

  signal.throwIfAborted();
  const { promise, resolve, reject } = Promise.withResolvers<number[]>();
  const abort = () => reject(signal.reason);
  signal.addEventListener('abort', abort);
  const consumer = new Consumer(cluster, {
    group: throwAwayGroup(`${topic.name}-reader`),
    topics: [topic],
    owner: { assign: () => Promise.resolve([...unread].map(([partition, offset]) => ({ topic, partition, offset }))) },
    handle: async (batch) => {
      const { partition, nextOffset } = batch;
      if (unread.has(partition)) {
        await visit(batch as Batch<T>);
        if (nextOffset < (ends[partition] ?? 0)) unread.set(partition, nextOffset);
        else unread.delete(partition);
      }
      if (unread.size === 0) resolve(ends);
    },
  }).start();
  return promise.finally(() => {
    signal.removeEventListener('abort', abort);
    // Leaving waits for a long poll, which the caller need not.
    void consumer.stop();
  });
}
