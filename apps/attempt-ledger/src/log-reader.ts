import { epochMs, readByIndex, select } from '@godwit/postgres';
import { SETTINGS, type Settings } from '@godwit/runtime';
import { Inject, Injectable } from '@nestjs/common';
import { DataSource, type EntityManager } from 'typeorm';
import { Turns } from './turns.ts';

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
    return this.turns.take(organizationId, () => readByIndex(this.dataSource, read));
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
