import type { DeliveryReleased } from '@godwit/contracts';
import { epochMs, insertNew, rowSet, select, type Columns } from '@godwit/postgres';
import { Injectable } from '@nestjs/common';
import { DataSource, type EntityManager } from 'typeorm';
import type { Changes, DeliveryKey } from './changes.ts';

/** Bounds on bodies: released and unanswered for one endpoint, and in one round for all. Either lets one more pass. */
const WINDOW_BYTES = 8 * 1024 * 1024;
const ROUND_BYTES = 8 * 1024 * 1024;

export interface EndpointWindow {
  endpointId: string;
  window: number;
}

const key: Columns<DeliveryKey> = {
  endpoint_id: ['text', (row) => row.endpointId],
  event_id: ['text', (row) => row.eventId],
};
const SAME_KEY = 'waiting.endpoint_id = given.endpoint_id AND waiting.event_id = given.event_id';

const windows: Columns<EndpointWindow> = {
  endpoint_id: ['text', (row) => row.endpointId],
  places: ['int4', (row) => row.window],
};
const RELEASED = `LATERAL (
  SELECT count(*), coalesce(sum(octet_length(body)), 0) AS bytes FROM scheduler.deliveries
  WHERE endpoint_id = given.endpoint_id AND start_by IS NOT NULL) released`;

/** The table of deliveries that wait. Only `apply` ever waits for a row lock, so nothing here can deadlock. */
@Injectable()
export class WaitingStore {
  constructor(private readonly dataSource: DataSource) {}

  async apply(transaction: EntityManager, partition: number, changes: Changes): Promise<void> {
    const change = async <Row>(rows: Row[], columns: Columns<Row>, statement: (given: string) => string) => {
      if (rows.length === 0) return;
      const { sql, parameters } = rowSet(rows, columns);
      await transaction.query(statement(sql), parameters);
    };
    await insertNew(transaction, 'scheduler.deliveries', changes.added, {
      ...key,
      organization_id: ['text', (row) => row.organizationId],
      partition: ['int4', () => partition],
      event_type: ['text', (row) => row.eventType],
      attempt_number: ['int4', (row) => row.attemptNumber],
      due_at: ['timestamptz', (row) => row.dueAt],
      body: ['bytea', (row) => row.body],
    });
    await change(
      changes.failed,
      { ...key, attempt_number: ['int4', (row) => row.attemptNumber], due_at: ['timestamptz', (row) => row.dueAt] },
      (given) => `
        UPDATE scheduler.deliveries waiting
        SET attempt_number = given.attempt_number + 1, due_at = given.due_at, start_by = NULL
        FROM ${given} WHERE ${SAME_KEY} AND waiting.attempt_number = given.attempt_number`,
    );
    await change(
      changes.returned,
      { ...key, start_by: ['timestamptz', (row) => row.startBy] },
      (given) => `
        UPDATE scheduler.deliveries waiting SET start_by = NULL
        FROM ${given} WHERE ${SAME_KEY} AND waiting.start_by = given.start_by`,
    );
    await change(
      changes.ended,
      key,
      (given) => `DELETE FROM scheduler.deliveries waiting USING ${given} WHERE ${SAME_KEY}`,
    );
    await change(
      changes.deletedEndpoints,
      { endpoint_id: ['text', (id) => id] },
      (given) =>
        `DELETE FROM scheduler.deliveries waiting USING ${given} WHERE waiting.endpoint_id = given.endpoint_id`,
    );
  }

  /** Fills the endpoints' windows with what has been due longest. */
  release(endpoints: EndpointWindow[], now: number, startBy: number): Promise<DeliveryReleased[]> {
    const { sql, parameters } = rowSet(endpoints, windows);
    return select(
      this.dataSource.manager,
      `WITH due AS (
         SELECT next.ctid AS address, next.size, row_number() OVER lane AS place,
                released.bytes + sum(next.size) OVER lane - next.size AS window_bytes
         FROM ${sql}, ${RELEASED}, LATERAL (
           SELECT ctid, due_at, octet_length(body) AS size FROM scheduler.deliveries
           WHERE endpoint_id = given.endpoint_id AND start_by IS NULL AND due_at <= $3
           ORDER BY due_at LIMIT greatest(given.places - released.count, 0)) next
         WINDOW lane AS (PARTITION BY given.endpoint_id ORDER BY next.due_at ROWS UNBOUNDED PRECEDING)
       ), fitting AS (
         SELECT address, sum(size) OVER (ORDER BY place ROWS UNBOUNDED PRECEDING) - size AS round_bytes
         FROM due WHERE window_bytes < ${WINDOW_BYTES}
       )
       UPDATE scheduler.deliveries SET start_by = $4
       WHERE ctid = ANY (ARRAY(
         SELECT ctid FROM scheduler.deliveries
         WHERE ctid = ANY (ARRAY(SELECT address FROM fitting WHERE round_bytes < ${ROUND_BYTES}))
         FOR UPDATE SKIP LOCKED))
       RETURNING 'delivery_released' AS kind, organization_id AS "organizationId", endpoint_id AS "endpointId",
         event_id AS "eventId", event_type AS "eventType", attempt_number AS "attemptNumber",
         ${epochMs('start_by')} AS "startBy", body`,
      [...parameters, new Date(now), new Date(startBy)],
    );
  }

  /** When each endpoint next has something to release. One with a full window, or nothing waiting, is left out. */
  nextDue(endpoints: EndpointWindow[]): Promise<{ endpointId: string; dueAt: number }[]> {
    const { sql, parameters } = rowSet(endpoints, windows);
    return select(
      this.dataSource.manager,
      `SELECT given.endpoint_id AS "endpointId", ${epochMs('next.due_at')} AS "dueAt"
       FROM ${sql}, ${RELEASED}, LATERAL (
         SELECT due_at FROM scheduler.deliveries WHERE endpoint_id = given.endpoint_id AND start_by IS NULL
         ORDER BY due_at LIMIT 1) next
       WHERE released.count < given.places AND released.bytes < ${WINDOW_BYTES}`,
      parameters,
    );
  }

  /** The endpoints with waiting deliveries. It skips through the index, so a long backlog costs nothing. */
  endpoints(partitions: number[]): Promise<{ endpointId: string; partition: number }[]> {
    return select(
      this.dataSource.manager,
      `WITH RECURSIVE found AS (
         (SELECT endpoint_id, partition FROM scheduler.deliveries ORDER BY endpoint_id LIMIT 1)
         UNION ALL
         SELECT next.* FROM found, LATERAL (
           SELECT endpoint_id, partition FROM scheduler.deliveries WHERE endpoint_id > found.endpoint_id
           ORDER BY endpoint_id LIMIT 1) next
       )
       SELECT endpoint_id AS "endpointId", partition FROM found WHERE partition = ANY ($1)`,
      [partitions],
    );
  }

  async partitionsWithUnanswered(startByBefore: number): Promise<number[]> {
    const rows = await select<{ partition: number }>(
      this.dataSource.manager,
      'SELECT DISTINCT partition FROM scheduler.deliveries WHERE start_by < $1',
      [new Date(startByBefore)],
    );
    return rows.map(({ partition }) => partition);
  }

  /** Makes released deliveries wait again, and answers their endpoints. */
  async takeBack(partition: number, startByBefore: number): Promise<string[]> {
    const rows = await select<{ endpoint_id: string }>(
      this.dataSource.manager,
      `UPDATE scheduler.deliveries SET start_by = NULL
       WHERE ctid = ANY (ARRAY(
         SELECT ctid FROM scheduler.deliveries WHERE partition = $1 AND start_by < $2 FOR UPDATE SKIP LOCKED))
       RETURNING endpoint_id`,
      [partition, new Date(startByBefore)],
    );
    return [...new Set(rows.map((row) => row.endpoint_id))];
  }
}
