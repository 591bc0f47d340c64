import type { Topic } from '@godwit/contracts';
import { Cluster, type Batch, type Position } from '@godwit/kafka';
import { log } from '@godwit/runtime';
import { Injectable } from '@nestjs/common';
import { DataSource, type EntityManager } from 'typeorm';
import { epochMs, select } from './sql.ts';

/** How stale a stored offset may get while batches have nothing to write. */
const IDLE_SAVE_MS = 5000;
/** How far the clocks of two machines may differ. */
const CLOCK_MARGIN_MS = 5000;

/** For the first migration of a schema that uses {@link StoredOffsets}. */
export const CREATE_OFFSETS_TABLE = `
  CREATE TABLE offsets (
    topic text,
    partition integer,
    next bigint NOT NULL,
    saved_at timestamptz NOT NULL DEFAULT clock_timestamp(),
    PRIMARY KEY (topic, partition)
  )`;

/** Keeps a consumer's offsets in its own schema, so that each record's effects happen once, whoever reads it again. */
@Injectable()
export class StoredOffsets {
  private readonly table: string;
  private readonly savedAt = new Map<string, number>();

  constructor(
    private readonly dataSource: DataSource,
    private readonly cluster: Cluster,
  ) {
    this.table = `${dataSource.driver.schema ?? ''}.offsets`;
  }

  /** Where to go on reading. If Kafka has lost a partition, `forget` clears what else the schema knows of its offsets. */
  async positions(
    topic: Topic,
    partitions: number[],
    forget?: (transaction: EntityManager, partition: number) => Promise<void>,
  ): Promise<Position[]> {
    const rows = await select<{ partition: number; next: number; savedAt: number }>(
      this.dataSource.manager,
      `INSERT INTO ${this.table} AS stored SELECT $1, unnest($2::int[]), 0
       ON CONFLICT (topic, partition) DO UPDATE SET next = stored.next
       RETURNING partition, next, ${epochMs('saved_at')} AS "savedAt"`,
      [topic.name, partitions],
    );
    const ranges = await this.cluster.ranges(topic);
    return Promise.all(
      rows.map(async ({ partition, next, savedAt }) => {
        const { start, end } = ranges[partition] ?? { start: 0, end: next };
        // A new topic may already have grown past the offset in the old one.
        const lost =
          next > end ||
          (start === 0 && next > 0 && (await this.cluster.beganAfter(topic, partition, savedAt + CLOCK_MARGIN_MS)));
        if (next > 0 && next < start)
          log.error(
            `Kafka deleted ${start - next} records of ${topic.name}/${partition} before ${this.table} passed them`,
          );
        if (!lost) return { topic, partition, offset: Math.max(next, start) };
        log.warn(`Partition ${partition} of ${topic.name} is not the one in ${this.table}, and is read from its start`);
        await this.dataSource.transaction(async (transaction) => {
          await this.save(transaction, topic, partition, start);
          await forget?.(transaction, partition);
        });
        return { topic, partition, offset: start };
      }),
    );
  }

  /** Runs `write` with the batch's records that no one has applied yet, in the transaction that moves the offset. */
  async apply<T extends Topic>(
    { topic, partition, records, nextOffset }: Batch<T>,
    write: (transaction: EntityManager, records: Batch<T>['records']) => Promise<void>,
  ): Promise<void> {
    await this.dataSource.transaction(async (transaction) => {
      const [stored] = await select<{ next: number }>(
        transaction,
        `SELECT next FROM ${this.table} WHERE topic = $1 AND partition = $2 FOR UPDATE`,
        [topic.name, partition],
      );
      if (!stored) throw new Error(`${this.table} has lost partition ${partition} of ${topic.name}.`);
      if (stored.next >= nextOffset) return;
      await write(
        transaction,
        records.filter(({ offset }) => offset >= stored.next),
      );
      await this.save(transaction, topic, partition, nextOffset);
    });
    this.savedAt.set(`${topic.name}/${partition}`, Date.now());
  }

  /** For a batch with nothing to write. Reading it again would do no harm, so it is only noted now and then. */
  async pass(batch: Batch): Promise<void> {
    const savedAt = this.savedAt.get(`${batch.topic.name}/${batch.partition}`) ?? 0;
    if (Date.now() - savedAt > IDLE_SAVE_MS) await this.apply(batch, () => Promise.resolve());
  }

  private async save(db: EntityManager, topic: Topic, partition: number, next: number): Promise<void> {
    await db.query(`UPDATE ${this.table} SET next = $3, saved_at = DEFAULT WHERE topic = $1 AND partition = $2`, [
      topic.name,
      partition,
      next,
    ]);
  }
}
