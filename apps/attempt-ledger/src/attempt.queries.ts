import type { LoggedAttempt, questions, RequestOf } from '@godwit/contracts';
import { epochMs, Parameters } from '@godwit/postgres';
import { SETTINGS, type Settings } from '@godwit/runtime';
import { Inject, Injectable } from '@nestjs/common';
import { LogReader } from './log-reader.ts';

@Injectable()
export class AttemptQueries {
  constructor(
    @Inject(SETTINGS) private readonly settings: Settings,
    private readonly reader: LogReader,
  ) {}

  async list(request: RequestOf<typeof questions.listAttempts>): Promise<LoggedAttempt[]> {
    const { endpointId, delivered, eventId, after, before, order, beyond, limit } = request;
    const parameters = new Parameters();
    const conditions = [
      `endpoint_id = ${parameters.add(endpointId)}`,
      // A partition stays until its last row has expired; its other rows are hidden on time.
      `started_at > ${parameters.time(Math.max(after ?? 0, Date.now() - this.settings.retentionMs))}`,
    ];
    if (before !== undefined) conditions.push(`started_at < ${parameters.time(before)}`);
    if (beyond) {
      const [time, sign] = [parameters.time(beyond.startedAt), order === 'asc' ? '>' : '<'];
      // The first half is implied, but lets the planner skip partitions.
      conditions.push(
        `started_at ${sign}= ${time} AND (started_at, id) ${sign} (${time}, ${parameters.add(beyond.attemptId)})`,
      );
    }
    // OFFSET 0 keeps the planner from walking an endpoint's whole log in order to find one event.
    const source =
      eventId === undefined
        ? 'ledger.attempts'
        : `(SELECT * FROM ledger.attempts WHERE event_id = ${parameters.add(eventId)} OFFSET 0) of_event`;
    const page = `ORDER BY started_at ${order}, id ${order} LIMIT ${parameters.add(limit)}`;
    const halves = (delivered === undefined ? [true, false] : [delivered]).map(
      (value) => `(SELECT * FROM ${source} WHERE delivered = ${String(value)} AND ${conditions.join(' AND ')} ${page})`,
    );
    const rows = await this.reader.select<Omit<LoggedAttempt, 'response'> & { response: Buffer | null }>(
      request.organizationId,
      `SELECT id AS "attemptId", event_id AS "eventId", event_type AS "eventType", delivered, trigger,
         attempt_number AS "attemptNumber", url, ${epochMs('started_at')} AS "startedAt", duration_ms AS "durationMs",
         status_code AS "statusCode", response, reason, ${epochMs('next_attempt_at')} AS "nextAttemptAt"
       FROM (${halves.join(' UNION ALL ')}) found ${page}`,
      parameters.values,
    );
    return rows.map((row) => ({ ...row, response: row.response?.toString() ?? null }));
  }
}
