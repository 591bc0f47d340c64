import { epochMs, select } from '@godwit/postgres';
import { SETTINGS, type Settings } from '@godwit/runtime';
import { Inject, Injectable } from '@nestjs/common';
import { DataSource, type EntityManager } from 'typeorm';
import { Turns } from './turns.ts';

/** Every statement on the log has an index made for it, but a new partition has no statistics to show that. */
export const BY_INDEX = ['enable_seqscan', 'enable_bitmapscan', 'enable_hashjoin', 'enable_mergejoin', 'jit']
  .map((setting) => `SET LOCAL ${setting} = off`)
  .join('; ');

const STATEMENT_TIMEOUT_MS = 3000;
/** Of the pool's six connections. */
const READS_PER_ORGANIZATION = 2;
const WAITING_READS_PER_ORGANIZATION = 100;

/** Runs reads with a time limit, and lets no organization take all connections. */
@Injectable()
export class LogReader {
  private readonly turns = new Turns(READS_PER_ORGANIZATION, WAITING_READS_PER_ORGANIZATION);

  constructor(
    @Inject(SETTINGS) private readonly settings: Settings,
    private readonly dataSource: DataSource,
  ) {}

  /** All statements of `read` see the log at one moment. */
  read<T>(organizationId: string, read: (db: EntityManager) => Promise<T>): Promise<T> {
    return this.turns.take(organizationId, () =>
      this.dataSource.transaction('REPEATABLE READ', async (transaction) => {
        await transaction.query(
          `${BY_INDEX}; SET LOCAL enable_sort = off; SET LOCAL max_parallel_workers_per_gather = 0;
           SET LOCAL statement_timeout = ${STATEMENT_TIMEOUT_MS}`,
        );
        return read(transaction);
      }),
    );
  }

  select<Row>(organizationId: string, sql: string, parameters: unknown[]): Promise<Row[]> {
    return this.read(organizationId, (db) => select<Row>(db, sql, parameters));
  }

  /** Rows up to this time are expired or erased, although they may not be removed yet. */
  async goneUntil(db: EntityManager, organizationId: string): Promise<number> {
    const [deleted] = await select<{ at: number }>(
      db,
      `SELECT ${epochMs('at')} AS at FROM ledger.deleted_organizations WHERE id = $1`,
      [organizationId],
    );
    return Math.max(deleted?.at ?? 0, Date.now() - this.settings.retentionMs);
  }
}
