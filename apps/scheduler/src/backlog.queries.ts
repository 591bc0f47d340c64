import type { AnswerOf, questions, RequestOf } from '@godwit/contracts';
import { epochMs, readByIndex, select } from '@godwit/postgres';
import { gauge } from '@godwit/runtime';
import { Injectable } from '@nestjs/common';
import { DataSource } from 'typeorm';

type Backlog = typeof questions.readBacklog;
type Overdue = AnswerOf<typeof questions.findOldestOverdue>;

/** No query here takes longer as a backlog grows. Released deliveries are few: each endpoint has a window. */
@Injectable()
export class BacklogQueries {
  constructor(private readonly dataSource: DataSource) {
    gauge('godwit_oldest_overdue_seconds', 'How long the delivery that is furthest behind has been due', async () => {
      const oldest = await this.oldestOverdue();
      return oldest ? (Date.now() - oldest.dueAt) / 1000 : 0;
    });
  }

  async of({ endpointId, most }: RequestOf<Backlog>): Promise<AnswerOf<Backlog>> {
    const waiting = (when: string, limit: string) => `
      SELECT due_at FROM (VALUES (false), (true)) queue (redeliveries), LATERAL (
        SELECT due_at FROM scheduler.deliveries
        WHERE endpoint_id = $1 AND (replay_id <> '') = queue.redeliveries AND start_by IS NULL AND ${when}
        ORDER BY due_at LIMIT ${limit}) oldest`;
    const released = 'SELECT due_at FROM scheduler.deliveries WHERE endpoint_id = $1 AND start_by IS NOT NULL';
    const count = (rows: string) => `(SELECT count(*) FROM (${rows} LIMIT $3) found)`;
    const [backlog] = await this.read<AnswerOf<Backlog>>(
      `SELECT ${count(`${released} UNION ALL ${waiting('due_at <= $2', '$3')}`)} AS due,
         ${count(waiting('due_at > $2', '$3'))} AS scheduled,
         (SELECT ${epochMs('min(due_at)')} FROM (${released} UNION ALL ${waiting('true', '1')}) heads) AS "earliestDueAt"`,
      [endpointId, new Date(), most],
    );
    return backlog as AnswerOf<Backlog>;
  }

  /** It skips through the index, from the head of one queue to the next. */
  async oldestOverdue(): Promise<Overdue> {
    const columns = `organization_id, endpoint_id, event_id, due_at, replay_id <> '' AS redeliveries`;
    const head = (beyond: string) => `
      SELECT ${columns} FROM scheduler.deliveries WHERE start_by IS NULL AND ${beyond}
      ORDER BY endpoint_id, redeliveries, due_at LIMIT 1`;
    const [oldest] = await this.read<Overdue>(
      `WITH RECURSIVE heads AS (
         (${head('true')})
         UNION ALL
         SELECT next.* FROM heads, LATERAL (
           ${head(`(endpoint_id, replay_id <> '', due_at) > (heads.endpoint_id, heads.redeliveries, 'infinity')`)}) next)
       SELECT organization_id AS "organizationId", endpoint_id AS "endpointId", event_id AS "eventId",
         ${epochMs('due_at')} AS "dueAt"
       FROM (TABLE heads UNION ALL SELECT ${columns} FROM scheduler.deliveries WHERE start_by IS NOT NULL) found
       WHERE due_at < $1 ORDER BY due_at LIMIT 1`,
      [new Date()],
    );
    return oldest ?? null;
  }

  private read<Row>(sql: string, parameters: unknown[]): Promise<Row[]> {
    return readByIndex(this.dataSource, (db) => select<Row>(db, sql, parameters));
  }
}
