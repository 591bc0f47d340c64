import type { HealthCheckpointed, Notice, Outage } from '@godwit/contracts';
import { epochMs, rowSet, select } from '@godwit/postgres';
import type { EntityManager } from 'typeorm';

export interface QueuedNotice extends Notice {
  organizationId: string;
  endpointId: string;
  settled: string[];
  refusals: number;
}

/**
 * Leaves out notices that are known already, and those from while email was off.
 * A replica without email may have noted it as off since this one started, which does not stop this one.
 */
export async function queueNotices(db: EntityManager, checkpoints: HealthCheckpointed[]): Promise<void> {
  const rows = checkpoints.flatMap(({ notices, ...about }) => notices.map((notice) => ({ ...about, ...notice })));
  const { sql, names, parameters } = rowSet(rows, {
    endpoint_id: ['text', (row) => row.endpointId],
    at: ['timestamptz', (row) => row.at],
    type: ['text', (row) => row.type],
    organization_id: ['text', (row) => row.organizationId],
    outage: ['text', (row) => JSON.stringify(row.outage)],
  });
  await db.query(
    `INSERT INTO notifier.notices (${names}) SELECT * FROM ${sql}
     WHERE NOT EXISTS (SELECT FROM notifier.email WHERE at < on_since OR at BETWEEN off_since AND off_until)
     ON CONFLICT DO NOTHING`,
    parameters,
  );
}

/** An endpoint's notices go out in order, except that a refused one holds up no other. */
export async function lockNextDue(transaction: EntityManager): Promise<QueuedNotice | undefined> {
  const [row] = await select<Omit<QueuedNotice, 'outage'> & { outage: string }>(
    transaction,
    `SELECT endpoint_id AS "endpointId", organization_id AS "organizationId", ${epochMs('at')} AS at, type, outage,
       settled, refusals
     FROM notifier.notices AS notice
     WHERE due_at <= now() AND NOT EXISTS (
       SELECT FROM notifier.notices
       WHERE endpoint_id = notice.endpoint_id AND at < notice.at AND due_at IS NOT NULL AND refusals = 0)
     ORDER BY due_at LIMIT 1 FOR UPDATE SKIP LOCKED`,
  );
  return row && { ...row, outage: JSON.parse(row.outage) as Outage };
}

/** When the oldest notice that is still to be sent was decided, or null. */
export async function oldestUnsentAt(db: EntityManager): Promise<number | null> {
  const sql = `SELECT ${epochMs('min(at)')} AS at FROM notifier.notices WHERE due_at IS NOT NULL`;
  return (await select<{ at: number | null }>(db, sql))[0]?.at ?? null;
}

const ONE_NOTICE = 'endpoint_id = $1 AND at = $2 AND type = $3';
const keyOf = ({ endpointId, at, type }: QueuedNotice) => [endpointId, new Date(at), type];

export async function postpone(db: EntityManager, notice: QueuedNotice, waitMs: number): Promise<void> {
  await db.query(
    `UPDATE notifier.notices SET settled = $4, refusals = $5, due_at = clock_timestamp() + $6 * interval '1 ms'
     WHERE ${ONE_NOTICE}`,
    [...keyOf(notice), notice.settled, notice.refusals, waitMs],
  );
}

export async function finish(db: EntityManager, notice: QueuedNotice): Promise<void> {
  await db.query(
    `UPDATE notifier.notices SET organization_id = NULL, outage = NULL, settled = '{}', due_at = NULL WHERE ${ONE_NOTICE}`,
    keyOf(notice),
  );
}

/** Notices that old can no longer be recognized as repeats, so none is taken from now on. */
export async function forgetFinished(db: EntityManager, before: number): Promise<void> {
  await db.query(
    `WITH gone AS (DELETE FROM notifier.notices WHERE due_at IS NULL AND at < $1 RETURNING at)
     UPDATE notifier.email SET on_since = (SELECT max(at) FROM gone) + interval '1 ms'
     WHERE on_since <= (SELECT max(at) FROM gone)`,
    [new Date(before)],
  );
}

export async function noteEmailOn(db: EntityManager): Promise<void> {
  await db.query('UPDATE notifier.email SET off_until = now() WHERE off_since IS NOT NULL AND off_until IS NULL');
}

/** Earlier notices, queued or still in Kafka, wait until email is on again. */
export async function noteEmailOff(db: EntityManager): Promise<void> {
  await db.query(`UPDATE notifier.email SET on_since = greatest(on_since, off_until), off_since = now(), off_until = NULL
     WHERE off_since IS NULL OR off_until IS NOT NULL`);
}
