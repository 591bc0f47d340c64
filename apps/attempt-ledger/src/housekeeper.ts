import { BY_INDEX, select, takeTurn } from '@godwit/postgres';
import { Loop, SETTINGS, type Settings } from '@godwit/runtime';
import { Inject, Injectable, type OnModuleDestroy } from '@nestjs/common';
import { DataSource, type EntityManager } from 'typeorm';
import { rollUp } from './tallies.ts';

const INTERVAL_MS = 2000;
const ROWS_PER_STEP = 5000;
const ENDPOINTS_PER_STEP = 100;
const SWEEPS_PER_RETENTION = 72;

/** The work that would hold up the log: roll-ups, what follows from deletions, and expiry in unpartitioned tables. */
@Injectable()
export class Housekeeper implements OnModuleDestroy {
  private readonly tidying = new Loop('Tidying the log', async () => {
    await this.inTurn(rollUp);
    const more = [await this.inTurn(tidyOrganization), await this.inTurn(tidyEndpoints)];
    return more.includes(true) ? 0 : INTERVAL_MS;
  });
  private readonly sweeping = new Loop('Removing old rows of the log', async () => {
    const more = await this.dataSource.transaction((transaction) => sweep(transaction, this.settings));
    return more ? 0 : Math.max(this.settings.retentionMs / SWEEPS_PER_RETENTION, INTERVAL_MS);
  });

  constructor(
    @Inject(SETTINGS) private readonly settings: Settings,
    private readonly dataSource: DataSource,
  ) {}

  async onModuleDestroy(): Promise<void> {
    await Promise.all([this.tidying.stop(), this.sweeping.stop()]);
  }

  private inTurn<T>(step: (transaction: EntityManager) => Promise<T>): Promise<T> {
    return this.dataSource.transaction(async (transaction) => {
      await takeTurn(transaction, 'ledger housekeeping');
      await transaction.query(BY_INDEX);
      return step(transaction);
    });
  }
}

// Each step answers whether there may be more to do. The lock on a deletion makes news of it wait until after `tidy`.

async function tidyOrganization(transaction: EntityManager): Promise<boolean> {
  const [deleted] = await select<{ id: string; at: Date }>(
    transaction,
    'SELECT id, at FROM ledger.deleted_organizations WHERE NOT tidy ORDER BY at LIMIT 1 FOR UPDATE SKIP LOCKED',
  );
  if (!deleted) return false;
  const before = 'organization_id = $1 AND accepted_at <= $2';
  const kept = `organization_id = $1 AND (kept_at <= $2
    OR endpoint_id IN (SELECT id FROM ledger.deleted_endpoints WHERE organization_id = $1 AND erased))`;
  const rows = [
    ['events', before],
    ['matches', before],
    ['kept_payloads', kept],
  ] satisfies Rows[];
  if (!(await removeSome(transaction, rows, [deleted.id, deleted.at])))
    await transaction.query('UPDATE ledger.deleted_organizations SET tidy = true WHERE id = $1', [deleted.id]);
  return true;
}

async function tidyEndpoints(transaction: EntityManager): Promise<boolean> {
  const deleted = await select<{ id: string; erased: boolean }>(
    transaction,
    `SELECT id, erased FROM ledger.deleted_endpoints WHERE NOT tidy
     ORDER BY at LIMIT ${ENDPOINTS_PER_STEP} FOR UPDATE SKIP LOCKED`,
  );
  if (deleted.length === 0) return false;
  const ids = deleted.map(({ id }) => id);
  const cancelled = await changeSome(
    transaction,
    `UPDATE ledger.undelivered SET state = 'cancelled'`,
    ['undelivered', `endpoint_id = ANY ($1) AND state = 'pending'`],
    [ids],
  );
  const theirs = 'endpoint_id = ANY ($1)';
  const rows = [
    ['attempts', theirs],
    ['undelivered', `${theirs} AND state <> ''`],
    ['setbacks', `${theirs} AND missed`],
    ['setbacks', `${theirs} AND NOT missed`],
    ['new_tallies', theirs],
    ['tallies', theirs],
  ] satisfies Rows[];
  const removed = await removeSome(transaction, rows, [deleted.filter(({ erased }) => erased).map(({ id }) => id)]);
  if (!cancelled && !removed)
    await transaction.query('UPDATE ledger.deleted_endpoints SET tidy = true WHERE id = ANY ($1)', [ids]);
  return true;
}

function sweep(transaction: EntityManager, { retentionMs, retryScheduleMs }: Settings): Promise<boolean> {
  // A pending delivery waits for its retry, up to 2.4 times the scheduled wait, and then up to the retention for its turn.
  const longestWait = `${retentionMs + 3 * Math.max(0, ...retryScheduleMs)} * interval '1 ms'`;
  const rows = [
    ['undelivered', `changed_at < $1 AND (state <> 'pending' OR changed_at < $1 - ${longestWait})`],
    ['setbacks', 'at < $1'],
    ['tallies', `start < $1 AND start + ('1 ' || span)::interval < $1`],
    ['deleted_endpoints', 'tidy AND at < $1'],
    ['deleted_organizations', 'tidy AND at < $1'],
  ] satisfies Rows[];
  return removeSome(transaction, rows, [new Date(Date.now() - retentionMs)]);
}

type Rows = [table: string, condition: string];

async function removeSome(transaction: EntityManager, all: Rows[], parameters: unknown[]): Promise<boolean> {
  let any = false;
  for (const rows of all)
    any = (await changeSome(transaction, `DELETE FROM ledger.${rows[0]}`, rows, parameters)) || any;
  return any;
}

/** It passes over rows that the consumer holds, so the two cannot deadlock. Answers whether it changed any. */
async function changeSome(
  transaction: EntityManager,
  statement: string,
  [table, condition]: Rows,
  parameters: unknown[],
): Promise<boolean> {
  // A row's address is only unique within its partition. IS TRUE makes the comparison a hash look-up, not a join.
  const changed = await select(
    transaction,
    `WITH found AS (SELECT tableoid, ctid FROM ledger.${table} WHERE ${condition} LIMIT ${ROWS_PER_STEP} FOR UPDATE SKIP LOCKED),
     changed AS (
       ${statement} WHERE ctid = ANY (ARRAY(SELECT ctid FROM found)) AND ((tableoid, ctid) IN (TABLE found)) IS TRUE RETURNING 1)
     SELECT FROM changed LIMIT 1`,
    parameters,
  );
  return changed.length > 0;
}
