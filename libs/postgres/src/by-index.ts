import type { DataSource, EntityManager } from 'typeorm';

const READ_TIMEOUT_MS = 3000;

/**
 * For a transaction in which every statement has an index made for it. A new partition, or a table that has just
 * grown a thousandfold, has no statistics to show the planner that.
 */
export const BY_INDEX = ['enable_seqscan', 'enable_bitmapscan', 'enable_hashjoin', 'enable_mergejoin', 'jit']
  .map((setting) => `SET LOCAL ${setting} = off`)
  .join('; ');

/** Runs statements that take their order from indexes too. They see one moment, and each has a time limit. */
export function readByIndex<T>(dataSource: DataSource, read: (db: EntityManager) => Promise<T>): Promise<T> {
  return dataSource.transaction(async (transaction) => {
    await transaction.query(
      `SET TRANSACTION ISOLATION LEVEL REPEATABLE READ; ${BY_INDEX}; SET LOCAL enable_sort = off;
       SET LOCAL max_parallel_workers_per_gather = 0; SET LOCAL statement_timeout = ${READ_TIMEOUT_MS}`,
    );
    return read(transaction);
  });
}
