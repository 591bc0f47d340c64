import { epochMs, select } from '@godwit/postgres';
import { Injectable } from '@nestjs/common';
import { DataSource, type EntityManager } from 'typeorm';

export interface Replay {
  id: string;
  organizationId: string;
  endpointId: string;
  partition: number;
  since: number;
  until: number;
  includeMissed: boolean;
  /** Beyond its request, and beyond the outcomes of the endpoint's earlier replays. */
  attemptsOffset: number;
  state: 'queued' | 'running';
  stopping: boolean;
  /** Selected events without an outcome. */
  pending: number;
}

export type Result = 'delivered' | 'failed' | 'skipped';

const UNFINISHED = `state IN ('queued', 'running')`;

/** How far each replay has come. Whoever changes a replay's redeliveries locks the replay first. */
@Injectable()
export class ProgressStore {
  constructor(private readonly dataSource: DataSource) {}

  endpointsWithWork(partitions: number[]): Promise<{ endpointId: string; partition: number }[]> {
    return select(
      this.dataSource.manager,
      `SELECT DISTINCT endpoint_id AS "endpointId", partition FROM replay.replays
       WHERE ${UNFINISHED} AND partition = ANY ($1)`,
      [partitions],
    );
  }

  /** The replay whose turn it is. */
  async current(endpointId: string): Promise<Replay | undefined> {
    const [replay] = await select<Replay>(
      this.dataSource.manager,
      `SELECT id, organization_id AS "organizationId", endpoint_id AS "endpointId", partition, state,
         ${epochMs('since')} AS since, ${epochMs('until')} AS until, include_missed AS "includeMissed",
         stop_reason IS NOT NULL AS stopping, selected - delivered - failed - skipped AS pending,
         greatest(attempts_offset, (
           SELECT max(attempts_offset) FROM replay.replays WHERE endpoint_id = $1 AND selected > 0
         )) AS "attemptsOffset"
       FROM replay.replays WHERE endpoint_id = $1 AND ${UNFINISHED}
       ORDER BY state = 'queued', requested_at, id LIMIT 1`,
      [endpointId],
    );
    return replay;
  }

  async begin(replayId: string, selection: { eventIds: string[]; capped: boolean }): Promise<void> {
    await this.dataSource.query(
      `WITH begun AS (
         UPDATE replay.replays SET state = 'running', selected = cardinality($2::text[]), capped = $3, changed_at = $4
         WHERE id = $1 AND state = 'queued' RETURNING id)
       INSERT INTO replay.redeliveries SELECT id, given.* FROM begun, unnest($2::text[]) WITH ORDINALITY given`,
      [replayId, selection.eventIds, selection.capped, new Date()],
    );
  }

  /** What the scheduler has been given and has not answered. */
  async underWay(replayId: string): Promise<{ count: number; bytes: number }> {
    const [sent = { count: 0, bytes: 0 }] = await select<{ count: number; bytes: number }>(
      this.dataSource.manager,
      `SELECT count(*), sum(sent_bytes) AS bytes FROM replay.redeliveries
       WHERE replay_id = $1 AND sent_bytes IS NOT NULL GROUP BY replay_id`,
      [replayId],
    );
    return sent;
  }

  /** Event ids, oldest first. */
  async unsent(replayId: string, limit: number): Promise<string[]> {
    const rows = await select<{ event_id: string }>(
      this.dataSource.manager,
      'SELECT event_id FROM replay.redeliveries WHERE replay_id = $1 AND sent_bytes IS NULL ORDER BY position LIMIT $2',
      [replayId, limit],
    );
    return rows.map((row) => row.event_id);
  }

  /** Those of `eventIds` that were not sent count as skipped. */
  noteSent(replayId: string, eventIds: string[], sent: { eventId: string; body: Buffer }[]): Promise<void> {
    const sentIds = new Set(sent.map(({ eventId }) => eventId));
    const bytes = sent.reduce((sum, { body }) => sum + body.length, 0);
    return this.dataSource.transaction(async (transaction) => {
      await this.lockRunning(transaction, [replayId]);
      await transaction.query(
        'UPDATE replay.redeliveries SET sent_bytes = $3 WHERE replay_id = $1 AND event_id = ANY ($2)',
        [replayId, [...sentIds], Math.ceil(bytes / Math.max(sent.length, 1))],
      );
      const skipped = eventIds.filter((eventId) => !sentIds.has(eventId));
      if (skipped.length > 0) await this.count(transaction, replayId, 'skipped', skipped);
    });
  }

  async finish(replayId: string): Promise<void> {
    await this.dataSource.query(
      `UPDATE replay.replays SET state = CASE WHEN stop_reason IS NULL THEN 'completed' ELSE 'stopped' END, changed_at = $2
       WHERE id = $1 AND ${UNFINISHED} AND selected = delivered + failed + skipped`,
      [replayId, new Date()],
    );
  }

  /** Answers those of the ids that are running replays. The rest are resends, or have ended. */
  async lockRunning(transaction: EntityManager, replayIds: string[]): Promise<string[]> {
    const rows = await select<{ id: string }>(
      transaction,
      `SELECT id FROM replay.replays WHERE id = ANY ($1) AND state = 'running' ORDER BY id FOR UPDATE`,
      [replayIds],
    );
    return rows.map(({ id }) => id);
  }

  /** An event counts once, however many outcomes name it. */
  async count(
    transaction: EntityManager,
    replayId: string,
    result: Result,
    eventIds: string[],
    offset = 0,
  ): Promise<void> {
    await transaction.query(
      `WITH answered AS (DELETE FROM replay.redeliveries WHERE replay_id = $1 AND event_id = ANY ($2) RETURNING 1)
       UPDATE replay.replays SET ${result} = ${result} + (SELECT count(*) FROM answered),
         attempts_offset = greatest(attempts_offset, $3), changed_at = $4
       WHERE id = $1`,
      [replayId, eventIds, offset, new Date()],
    );
  }

  /** After Kafka was lost: no replay may wait for an offset in the old `attempts`, or for an outcome that stood there. */
  async startOver(transaction: EntityManager, partition: number): Promise<void> {
    await transaction.query(
      `WITH rewound AS (UPDATE replay.replays SET attempts_offset = 0 WHERE partition = $1 RETURNING id)
       UPDATE replay.redeliveries SET sent_bytes = NULL WHERE replay_id IN (TABLE rewound)`,
      [partition],
    );
  }

  /** Stops the replays that were requested before the pause at `offset` of `attempts`. */
  async notePause(transaction: EntityManager, endpointId: string, offset: number): Promise<void> {
    await transaction.query(
      `UPDATE replay.replays SET stop_reason = 'paused'
       WHERE endpoint_id = $1 AND ${UNFINISHED} AND attempts_offset <= $2`,
      [endpointId, offset],
    );
  }
}
