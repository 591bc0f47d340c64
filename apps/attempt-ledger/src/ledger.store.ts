import type { EventAccepted, EventMatched } from '@godwit/contracts';
import { copyAll, copyNew, epochMs, rowSet, select, type Columns } from '@godwit/postgres';
import { Injectable } from '@nestjs/common';
import type { EntityManager } from 'typeorm';
import { isSetback, timeOf, type Result } from './delivery-state.ts';
import { TimePartitions } from './time-partitions.ts';

const eventColumns: Columns<Omit<EventAccepted, 'kind' | 'body'>> = {
  accepted_at: ['timestamptz', (event) => event.acceptedAt],
  organization_id: ['text', (event) => event.organizationId],
  event_id: ['text', (event) => event.eventId],
  event_type: ['text', (event) => event.eventType],
};
const matchColumns: Columns<EventMatched> = {
  ...eventColumns,
  endpoint_ids: ['text', (match) => match.endpointIds.join()],
};

/** Writes the tables that are partitioned by time. */
@Injectable()
export class LedgerStore {
  constructor(private readonly partitions: TimePartitions) {}

  addEvents(transaction: EntityManager, events: EventAccepted[]): Promise<void> {
    return copyNew(transaction, 'ledger.events', events, { ...eventColumns, body: ['bytea', (event) => event.body] });
  }

  /** Answers those that are new: a crash of the dispatcher repeats some. */
  async addMatches(transaction: EntityManager, matches: EventMatched[]): Promise<EventMatched[]> {
    if (await copyAll(transaction, 'ledger.matches', matches, matchColumns)) return matches;
    const { sql, names, parameters } = rowSet(matches, matchColumns);
    const added = await select<{ key: string }>(
      transaction,
      `INSERT INTO ledger.matches (${names}) SELECT * FROM ${sql} ON CONFLICT DO NOTHING
       RETURNING concat_ws('/', organization_id, event_id, ${epochMs('accepted_at')}::bigint) AS key`,
      parameters,
    );
    const keys = new Set(added.map(({ key }) => key));
    return matches.filter((match) => keys.delete(`${match.organizationId}/${match.eventId}/${match.acceptedAt}`));
  }

  /** `acknowledged` has, for each attempt that was its delivery's first success, when the event was accepted. */
  addAttempts(transaction: EntityManager, results: Result[], acknowledged: Map<Result, number>): Promise<void> {
    const attempts = results.filter(
      (result) => result.kind === 'attempt_succeeded' || result.kind === 'attempt_failed',
    );
    return copyNew(transaction, 'ledger.attempts', attempts, {
      accepted_at: ['timestamptz', (attempt) => acknowledged.get(attempt)],
      started_at: ['timestamptz', (attempt) => attempt.startedAt],
      next_attempt_at: ['timestamptz', (attempt) => (attempt.kind === 'attempt_failed' ? attempt.nextAttemptAt : null)],
      attempt_number: ['int4', (attempt) => attempt.attemptNumber],
      duration_ms: ['int4', (attempt) => attempt.durationMs],
      status_code: ['int4', (attempt) => attempt.statusCode],
      delivered: ['bool', (attempt) => attempt.kind === 'attempt_succeeded'],
      id: ['text', (attempt) => attempt.attemptId],
      endpoint_id: ['text', (attempt) => attempt.endpointId],
      event_id: ['text', (attempt) => attempt.eventId],
      event_type: ['text', (attempt) => attempt.eventType],
      trigger: ['text', (attempt) => attempt.trigger],
      url: ['text', (attempt) => attempt.url],
      reason: ['text', (attempt) => (attempt.kind === 'attempt_failed' ? attempt.reason : null)],
      // Bytes, because PostgreSQL's text cannot hold NUL.
      response: ['bytea', ({ response }) => (response === undefined ? null : Buffer.from(response))],
    });
  }

  async keepPayloads(transaction: EntityManager, results: Result[]): Promise<void> {
    const latest = new Map(
      results
        .filter(isSetback)
        .map((setback) => ({ setback, at: timeOf(setback), period: this.partitions.startOfPeriod(timeOf(setback)) }))
        .sort((a, b) => a.at - b.at)
        .map((kept) => [`${kept.setback.organizationId}/${kept.setback.eventId}/${kept.period}`, kept]),
    );
    if (latest.size === 0) return;
    const { sql, names, parameters } = rowSet([...latest.values()], {
      period: ['timestamptz', ({ period }) => period],
      kept_at: ['timestamptz', ({ at }) => at],
      organization_id: ['text', ({ setback }) => setback.organizationId],
      event_id: ['text', ({ setback }) => setback.eventId],
      endpoint_id: ['text', ({ setback }) => setback.endpointId],
      event_type: ['text', ({ setback }) => setback.eventType],
      body: ['bytea', ({ setback }) => setback.body],
    });
    // The body differs only when the id is in use again. Naming the stored one saves writing a long one twice.
    await transaction.query(
      `INSERT INTO ledger.kept_payloads AS kept (${names}) SELECT * FROM ${sql}
       ON CONFLICT (organization_id, event_id, period) DO UPDATE
       SET kept_at = greatest(kept.kept_at, excluded.kept_at), endpoint_id = excluded.endpoint_id,
         event_type = excluded.event_type, body = CASE kept.body WHEN excluded.body THEN kept.body ELSE excluded.body END`,
      parameters,
    );
  }
}
