import type { AttemptFailed, AttemptSucceeded, EventAccepted } from '@godwit/contracts';
import { insertNew } from '@godwit/postgres';
import { Injectable } from '@nestjs/common';
import type { EntityManager } from 'typeorm';
import { TimePartitions } from './time-partitions.ts';

@Injectable()
export class LedgerStore {
  constructor(private readonly partitions: TimePartitions) {}

  addEvents(transaction: EntityManager, events: EventAccepted[]): Promise<void> {
    return insertNew(transaction, 'ledger.events', events, {
      accepted_at: ['timestamptz', (event) => event.acceptedAt],
      organization_id: ['text', (event) => event.organizationId],
      id: ['text', (event) => event.eventId],
      type: ['text', (event) => event.eventType],
      body: ['bytea', (event) => event.body],
    });
  }

  async addAttempts(transaction: EntityManager, attempts: (AttemptSucceeded | AttemptFailed)[]): Promise<void> {
    await insertNew(transaction, 'ledger.attempts', attempts, {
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
    const failures = attempts.filter((attempt) => attempt.kind === 'attempt_failed');
    await insertNew(transaction, 'ledger.kept_payloads', failures, {
      period: ['timestamptz', (failure) => this.partitions.startOfPeriod(failure.startedAt)],
      organization_id: ['text', (failure) => failure.organizationId],
      event_id: ['text', (failure) => failure.eventId],
      body: ['bytea', (failure) => failure.body],
    });
  }
}
