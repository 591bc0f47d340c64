import type { DeliveryExpired, DeliveryReleased } from '@godwit/contracts';
import { epochMs, rowSet, select, type Columns } from '@godwit/postgres';
import { Injectable } from '@nestjs/common';
import { DataSource } from 'typeorm';

/** Bounds on bodies: released and unanswered for one endpoint, and in one round for all. Either lets one more pass. */
const WINDOW_BYTES = 8 * 1024 * 1024;
const ROUND_BYTES = 8 * 1024 * 1024;
const EXPIRIES_PER_ROUND = 2000;

export interface EndpointWindow {
  endpointId: string;
  window: number;
}

const windows: Columns<EndpointWindow> = {
  endpoint_id: ['text', (row) => row.endpointId],
  places: ['int4', (row) => row.window],
};
const RELEASED = `LATERAL (
  SELECT count(*), coalesce(sum(octet_length(body)), 0) AS bytes FROM scheduler.deliveries
  WHERE endpoint_id = given.endpoint_id AND start_by IS NOT NULL) released`;

/** An endpoint has two queues: automatic attempts, and redeliveries. */
const QUEUES = '(VALUES (false), (true)) queue (redeliveries)';
const IN_QUEUE = `endpoint_id = given.endpoint_id AND (replay_id <> '') = queue.redeliveries AND start_by IS NULL`;
const DELIVERY = `organization_id AS "organizationId", endpoint_id AS "endpointId", event_id AS "eventId",
  replay_id AS "replayId", event_type AS "eventType", body`;

/** Takes deliveries out of their wait. Nothing here waits for a row lock, so it cannot deadlock with `applyChanges`. */
@Injectable()
export class WaitingStore {
  constructor(private readonly dataSource: DataSource) {}

  /** Fills the endpoints' windows with what has been due longest. Their two queues take turns. */
  async release(endpoints: EndpointWindow[], now: number, startBy: number): Promise<DeliveryReleased[]> {
    const { sql, parameters } = rowSet(endpoints, windows);
    const rows = await select<DeliveryReleased>(
      this.dataSource.manager,
      `WITH due AS (
         SELECT next.ctid AS address, next.size, given.places - released.count AS free, row_number() OVER lane AS place,
                released.bytes + sum(next.size) OVER lane - next.size AS window_bytes
         FROM ${sql}, ${RELEASED}, ${QUEUES}, LATERAL (
           SELECT *, row_number() OVER () + random() AS turn FROM (
             SELECT ctid, octet_length(body) AS size FROM scheduler.deliveries WHERE ${IN_QUEUE} AND due_at <= $3
             ORDER BY due_at LIMIT greatest(given.places - released.count, 0)) oldest) next
         WINDOW lane AS (PARTITION BY given.endpoint_id ORDER BY next.turn ROWS UNBOUNDED PRECEDING)
       ), fitting AS (
         SELECT address, sum(size) OVER (ORDER BY place ROWS UNBOUNDED PRECEDING) - size AS round_bytes
         FROM due WHERE place <= free AND window_bytes < ${WINDOW_BYTES}
       )
       UPDATE scheduler.deliveries SET start_by = $4
       WHERE ctid = ANY (ARRAY(
         SELECT ctid FROM scheduler.deliveries
         WHERE ctid = ANY (ARRAY(SELECT address FROM fitting WHERE round_bytes < ${ROUND_BYTES}))
         FOR UPDATE SKIP LOCKED))
       RETURNING ${DELIVERY}, attempt_number AS "attemptNumber"`,
      [...parameters, new Date(now), new Date(startBy)],
    );
    return rows.map((row) => ({ ...row, kind: 'delivery_released', replayId: row.replayId || undefined, startBy }));
  }

  /** When each endpoint next has something to release. One with a full window, or nothing waiting, is left out. */
  nextDue(endpoints: EndpointWindow[]): Promise<{ endpointId: string; dueAt: number }[]> {
    const { sql, parameters } = rowSet(endpoints, windows);
    return select(
      this.dataSource.manager,
      `SELECT given.endpoint_id AS "endpointId", ${epochMs('min(next.due_at)')} AS "dueAt"
       FROM ${sql}, ${RELEASED}, ${QUEUES}, LATERAL (
         SELECT due_at FROM scheduler.deliveries WHERE ${IN_QUEUE} ORDER BY due_at LIMIT 1) next
       WHERE released.count < given.places AND released.bytes < ${WINDOW_BYTES}
       GROUP BY given.endpoint_id`,
      parameters,
    );
  }

  /** Removes some deliveries that are due before `dueBefore` or belong to `replayId`, if `announce` works. Answers how many. */
  expire(
    endpointIds: string[],
    which: { dueBefore: number } | { replayId: string },
    announce: (expired: DeliveryExpired[]) => Promise<void>,
  ): Promise<number> {
    const [condition, value] =
      'replayId' in which ? ['replay_id = $2', which.replayId] : ['due_at < $2', new Date(which.dueBefore)];
    return this.dataSource.transaction(async (transaction) => {
      const rows = await select<DeliveryExpired>(
        transaction,
        `WITH overdue AS (
           SELECT address, sum(size) OVER (ROWS UNBOUNDED PRECEDING) - size AS round_bytes FROM (
             SELECT next.* FROM unnest($1::text[]) given (endpoint_id), ${QUEUES}, LATERAL (
               SELECT ctid AS address, octet_length(body) AS size FROM scheduler.deliveries
               WHERE ${IN_QUEUE} AND ${condition} ORDER BY due_at FOR UPDATE SKIP LOCKED) next
             LIMIT ${EXPIRIES_PER_ROUND}) found
         )
         DELETE FROM scheduler.deliveries
         WHERE ctid = ANY (ARRAY(SELECT address FROM overdue WHERE round_bytes < ${ROUND_BYTES})) RETURNING ${DELIVERY}`,
        [endpointIds, value],
      );
      const at = Date.now();
      await announce(
        rows.map((row) => ({ ...row, kind: 'delivery_expired', replayId: row.replayId || undefined, at })),
      );
      return rows.length;
    });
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
