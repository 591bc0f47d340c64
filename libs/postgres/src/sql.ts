import type { EntityManager } from 'typeorm';
import { rowSet, type Columns } from './columns.ts';

/** The rows that a statement answers. `EntityManager.query` wraps them differently for UPDATE and DELETE. */
export async function select<Row>(db: EntityManager, sql: string, parameters: unknown[] = []): Promise<Row[]> {
  const runner = db.queryRunner ?? db.dataSource.createQueryRunner();
  try {
    return (await runner.query(sql, parameters, true)).records as Row[];
  } finally {
    if (!db.queryRunner) await runner.release();
  }
}

/** Inserts all rows with one statement, skipping those that are there already. */
export async function insertNew<Row>(
  db: EntityManager,
  table: string,
  rows: readonly Row[],
  columns: Columns<Row>,
): Promise<void> {
  if (rows.length === 0) return;
  const { sql, names, parameters } = rowSet(rows, columns);
  await db.query(`INSERT INTO ${table} (${names}) SELECT * FROM ${sql} ON CONFLICT DO NOTHING`, parameters);
}

/** Held until the transaction ends. It makes replicas take turns at the job called `name`. */
export async function takeTurn(transaction: EntityManager, name: string): Promise<void> {
  await transaction.query('SELECT pg_advisory_xact_lock(hashtextextended($1, 0))', [`godwit ${name}`]);
}

/** SQL for a `timestamptz` as milliseconds since the Unix epoch. */
export function epochMs(expression: string): string {
  return `round(date_part('epoch', ${expression}) * 1000)`;
}

/** Collects the parameters of a statement that is put together from parts. */
export class Parameters {
  readonly values: unknown[] = [];

  /** Answers the value's placeholder. */
  add(value: unknown): string {
    return `$${this.values.push(value)}`;
  }

  time(ms: number): string {
    return `${this.add(new Date(ms))}::timestamptz`;
  }
}
