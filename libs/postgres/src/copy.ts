import { finished } from 'node:stream/promises';
import type { PoolClient } from 'pg';
import { from } from 'pg-copy-streams';
import type { EntityManager, QueryRunner } from 'typeorm';
import { binaryRows, type Columns } from './columns.ts';
import { insertNew } from './sql.ts';

const UNIQUE_VIOLATION = '23505';

/** As {@link insertNew}, for a third less of PostgreSQL's time, where a row is seldom there already. */
export async function copyNew<Row>(
  transaction: EntityManager,
  table: string,
  rows: readonly Row[],
  columns: Columns<Row>,
): Promise<void> {
  if (!(await copyAll(transaction, table, rows, columns))) await insertNew(transaction, table, rows, columns);
}

/** Stores all rows, or none if one is there already, and answers which. Each type must be exactly its column's. */
export async function copyAll<Row>(
  transaction: EntityManager,
  table: string,
  rows: readonly Row[],
  columns: Columns<Row>,
): Promise<boolean> {
  if (rows.length === 0) return true;
  const client = (await (transaction.queryRunner as QueryRunner).connect()) as PoolClient;
  const statement = `SAVEPOINT before_copy; COPY ${table} (${Object.keys(columns).join(', ')}) FROM STDIN (FORMAT binary)`;
  const bytes = binaryRows(rows, columns);
  // In one piece: the stream would throw, where nothing can catch it, if it wrote a second one after an error.
  const copying = client.query(from(statement)).on('error', () => undefined);
  try {
    await finished(copying.end(bytes));
    return true;
  } catch (error) {
    if ((error as { code?: unknown }).code !== UNIQUE_VIOLATION) throw error;
    await transaction.query('ROLLBACK TO before_copy');
    return false;
  }
}
