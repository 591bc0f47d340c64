import { epochMs, rowSet, select, type Columns } from '@godwit/postgres';
import type { EntityManager } from 'typeorm';
import type { HealthRow } from './health-row.ts';

const SELECT_ROWS = `
  SELECT endpoint_id AS "endpointId", organization_id AS "organizationId", partition, health,
    attempts_offset AS "attemptsOffset", notices, checkpoint_status AS "checkpointStatus",
    ${epochMs('checkpoint_at')} AS "checkpointAt", ${epochMs('due_at')} AS "dueAt"
  FROM health.endpoints`;

const COLUMNS: Columns<HealthRow> = {
  endpoint_id: ['text', (row) => row.endpointId],
  organization_id: ['text', (row) => row.organizationId],
  partition: ['int4', (row) => row.partition],
  status: ['text', (row) => row.health.status],
  health: ['text', (row) => JSON.stringify(row.health)],
  attempts_offset: ['int8', (row) => row.attemptsOffset],
  notices: ['text', (row) => JSON.stringify(row.notices)],
  checkpoint_status: ['text', (row) => row.checkpointStatus],
  checkpoint_at: ['timestamptz', (row) => row.checkpointAt],
  due_at: ['timestamptz', (row) => row.dueAt],
};

const ROWS_PER_STATEMENT = 2000;

export async function readRow(db: EntityManager, endpointId: string): Promise<HealthRow | undefined> {
  return (await select<HealthRow>(db, `${SELECT_ROWS} WHERE endpoint_id = $1`, [endpointId]))[0];
}

export async function isAnyDegraded(db: EntityManager, endpointIds: string[]): Promise<boolean> {
  const sql = `SELECT FROM health.endpoints WHERE endpoint_id = ANY ($1) AND status = 'degraded' LIMIT 1`;
  return (await select(db, sql, [endpointIds])).length > 0;
}

export function lockRows(transaction: EntityManager, endpointIds: string[]): Promise<HealthRow[]> {
  return select(transaction, `${SELECT_ROWS} WHERE endpoint_id = ANY ($1) FOR UPDATE`, [endpointIds]);
}

export function lockDueRows(transaction: EntityManager, now: number, limit: number): Promise<HealthRow[]> {
  const sql = `${SELECT_ROWS} WHERE due_at <= $1 ORDER BY due_at LIMIT $2 FOR UPDATE SKIP LOCKED`;
  return select(transaction, sql, [new Date(now), limit]);
}

export async function saveRows(transaction: EntityManager, rows: readonly HealthRow[]): Promise<void> {
  const columns = Object.keys(COLUMNS);
  const values = columns.map((name) => (name === 'health' || name === 'notices' ? `${name}::json` : name));
  for (let start = 0; start < rows.length; start += ROWS_PER_STATEMENT) {
    const { sql, names, parameters } = rowSet(rows.slice(start, start + ROWS_PER_STATEMENT), COLUMNS);
    await transaction.query(
      `INSERT INTO health.endpoints (${names}) SELECT ${values.join()} FROM ${sql}
       ON CONFLICT (endpoint_id) DO UPDATE SET (${names}) = (${columns.map((name) => `excluded.${name}`).join()})`,
      parameters,
    );
  }
}

/** After Kafka was lost: it has no checkpoints, and the rows hold none of its new attempts. */
export async function checkpointAgain(transaction: EntityManager, partition: number): Promise<void> {
  await transaction.query(
    'UPDATE health.endpoints SET attempts_offset = -1, checkpoint_status = NULL, due_at = now() WHERE partition = $1',
    [partition],
  );
}

export async function deleteRows(transaction: EntityManager, rows: readonly HealthRow[]): Promise<void> {
  if (rows.length === 0) return;
  const ids = rows.map(({ endpointId }) => endpointId);
  await transaction.query('DELETE FROM health.endpoints WHERE endpoint_id = ANY ($1)', [ids]);
}
