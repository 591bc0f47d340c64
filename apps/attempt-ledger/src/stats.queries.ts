import type { EndpointSummary, questions, RequestOf, Tally } from '@godwit/contracts';
import { epochMs } from '@godwit/postgres';
import { SETTINGS, type Settings } from '@godwit/runtime';
import { Inject, Injectable } from '@nestjs/common';
import { LogReader } from './log-reader.ts';

/** No organization has this id. */
const OPERATOR = '';

@Injectable()
export class StatsQueries {
  constructor(
    @Inject(SETTINGS) private readonly settings: Settings,
    private readonly reader: LogReader,
  ) {}

  tallies({ of, since, stepMs }: RequestOf<typeof questions.readTallies>): Promise<Tally[]> {
    const span = stepMs % 3_600_000 === 0 ? 'hour' : 'minute';
    return this.reader.select(
      of?.organizationId ?? OPERATOR,
      `SELECT ${epochMs(`date_bin($3 * interval '1 ms', start, $2)`)} AS start,
         sum(accepted) AS accepted, sum(delivered) AS delivered, sum(failed) AS failed, sum(missed) AS missed,
         round(sum(duration_ms) / nullif(sum(delivered + failed), 0))::int AS "meanDurationMs",
         max(max_duration_ms) FILTER (WHERE delivered + failed > 0) AS "maxDurationMs"
       FROM ledger.tallies WHERE endpoint_id = $1 AND span = '${span}' AND start >= $2 GROUP BY 1`,
      [of?.endpointId ?? '', new Date(since), stepMs],
    );
  }

  async missed({
    organizationId,
    endpointId,
    most,
  }: RequestOf<typeof questions.countMissed>): Promise<{ count: number }> {
    const [row] = await this.reader.select<{ count: number }>(
      organizationId,
      `SELECT count(*) FROM (
         SELECT FROM ledger.undelivered WHERE endpoint_id = $1 AND state = 'missed' AND changed_at > $2
         ORDER BY accepted_at DESC LIMIT $3) found`,
      [endpointId, this.cutoff(), most],
    );
    return { count: row?.count ?? 0 };
  }

  summarize({
    organizationId,
    endpointIds,
    since,
  }: RequestOf<typeof questions.summarizeEndpoints>): Promise<EndpointSummary[]> {
    return this.reader.select(organizationId, summaries('SELECT unnest($3::text[]) AS id'), [
      new Date(since),
      this.cutoff(),
      endpointIds,
    ]);
  }

  worst({ since, limit }: RequestOf<typeof questions.worstEndpoints>): Promise<EndpointSummary[]> {
    const worst = `
      SELECT id FROM (
        SELECT endpoint_id AS id, sum(failed) AS failed FROM (
          SELECT * FROM ledger.tallies WHERE span = 'hour' AND failed > 0 AND start >= $1 ORDER BY start) failing
        GROUP BY 1) summed
      WHERE id <> '' AND id NOT IN (SELECT id FROM ledger.deleted_endpoints WHERE at >= $1) ORDER BY failed DESC, id LIMIT $3`;
    return this.reader.select(OPERATOR, summaries(worst), [new Date(since), this.cutoff(), limit]);
  }

  private cutoff(): Date {
    return new Date(Date.now() - this.settings.retentionMs);
  }
}

/** Counts since $1, and the last failure since $2. */
function summaries(endpoints: string): string {
  return `
    SELECT endpoint.id AS "endpointId", counts.*, (
      SELECT json_build_object('at', ${epochMs('started_at')}, 'eventId', event_id, 'statusCode', status_code, 'reason', reason)
      FROM ledger.attempts WHERE endpoint_id = endpoint.id AND NOT delivered AND started_at > $2
      ORDER BY started_at DESC LIMIT 1) AS "lastFailure"
    FROM (${endpoints}) endpoint, LATERAL (
      SELECT coalesce(sum(delivered), 0) AS delivered, coalesce(sum(failed), 0) AS failed FROM ledger.tallies
      WHERE endpoint_id = endpoint.id AND span = 'hour' AND start >= $1) counts
    ORDER BY failed DESC, endpoint.id`;
}
