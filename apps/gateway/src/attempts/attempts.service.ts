import { questions, type LoggedAttempt } from '@godwit/contracts';
import { Asker } from '@godwit/runtime';
import { Injectable } from '@nestjs/common';
import { DataSource } from 'typeorm';
import type { CallOf } from '../api/operation.ts';
import { cursorTime, readPage, type Listing, type Page } from '../api/pages.ts';
import { writeTime } from '../api/time.ts';
import { findEndpoint } from '../endpoints/find-endpoint.ts';
import type { Attempt, listWebhookAttempts } from './attempt.operations.ts';

@Injectable()
export class AttemptsService {
  constructor(
    private readonly dataSource: DataSource,
    private readonly asker: Asker,
  ) {}

  async list(
    organizationId: string,
    endpointId: string,
    query: CallOf<typeof listWebhookAttempts>['query'],
  ): Promise<Page<Attempt>> {
    await findEndpoint(this.dataSource.manager, organizationId, endpointId);
    const { before, after, status, event_id: eventId } = query;
    const filter = { organizationId, endpointId, before, after, eventId, delivered: status && status === 'delivered' };
    const listing: Listing<LoggedAttempt, number> = {
      name: 'attempts',
      order: 'desc',
      value: cursorTime,
      placeOf: ({ startedAt, attemptId }) => [startedAt, attemptId],
      fetch: (order, place, limit) => {
        const beyond = place && { startedAt: place[0], attemptId: place[1] };
        return this.asker.ask(questions.listAttempts, { ...filter, order, beyond, limit });
      },
    };
    return readPage(query, listing, present);
  }
}

function present(attempt: LoggedAttempt): Attempt {
  return {
    id: attempt.attemptId,
    event_id: attempt.eventId,
    event_type: attempt.eventType,
    status: attempt.delivered ? 'delivered' : 'failed',
    url: attempt.url,
    response_status_code: attempt.statusCode,
    response_body: attempt.response ?? undefined,
    response_duration_ms: attempt.durationMs,
    attempted_at: writeTime(attempt.startedAt),
    failure_reason: attempt.reason ?? undefined,
    trigger: attempt.trigger,
    attempt_number: attempt.attemptNumber,
    next_attempt_at: attempt.nextAttemptAt === null ? null : writeTime(attempt.nextAttemptAt),
  };
}
