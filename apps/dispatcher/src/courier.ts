import { newId, type AttemptFailed } from '@godwit/contracts';
import { Egress, type SendResult } from '@godwit/egress';
import { retryWaitMs, type RetryPolicy } from '@godwit/policy';
import { secondsHistogram, SETTINGS, type Settings } from '@godwit/runtime';
import { Inject, Injectable, type OnModuleDestroy } from '@nestjs/common';
import type { Delivery } from './delivery.ts';
import type { Endpoint } from './endpoint-directory.ts';
import { outcomeOf, Outcomes } from './outcomes.ts';

/** An outcome that names no record lets no dispatcher skip the work. */
const NO_SOURCE = -1;

const durations = secondsHistogram('godwit_attempt_duration_seconds', 'How long requests to endpoints took');

/** Makes one attempt: call, then record. */
@Injectable()
export class Courier implements OnModuleDestroy {
  private readonly egress: Egress;
  private readonly retryPolicy: RetryPolicy;

  constructor(
    @Inject(SETTINGS) private readonly settings: Settings,
    private readonly outcomes: Outcomes,
  ) {
    this.egress = new Egress({ allowNetworks: settings.allowNetworks });
    this.retryPolicy = { scheduleMs: settings.retryScheduleMs, throttleWaitMs: settings.throttleWaitMs };
  }

  call({ eventId, body }: Delivery, endpoint: Endpoint, now: number): Promise<SendResult> {
    return this.egress.send(endpoint.destination.request(eventId, body, now, this.settings.requestTimeoutMs));
  }

  record(delivery: Delivery, endpoint: Endpoint, startedAt: number, result: SendResult, window: number): void {
    if (result.kind === 'unsent') {
      // The new owner of a lost partition reads this work again.
      if (delivery.source.progress.owned) this.outcomes.defer(delivery, window);
      return;
    }

    durations.observe(result.durationMs / 1000);
    const attempt = Object.assign(outcomeOf(delivery, window), {
      attemptId: newId('wha'),
      eventType: delivery.eventType,
      trigger: triggerOf(delivery),
      url: endpoint.destination.target.loggedUrl,
      endpointVersion: endpoint.version,
      startedAt,
      durationMs: result.durationMs,
      statusCode: result.statusCode,
      response: result.response,
    });
    if (result.kind === 'succeeded') {
      this.outcomes.record(delivery, Object.assign(attempt, { kind: 'attempt_succeeded' as const }));
      return;
    }

    const { failure, reason, statusCode, retryAfter } = result;
    const at = startedAt + result.durationMs;
    const waitMs = retryWaitMs(
      this.retryPolicy,
      { attemptNumber: delivery.attemptNumber, at, statusCode, timedOut: failure === 'timeout', retryAfter },
      Math.random,
    );
    // The partition's new owner makes this first attempt again, and a second chain of retries would outlive its success.
    const superseded = delivery.startBy === undefined && !delivery.source.progress.owned;
    if (superseded) attempt.sourceOffset = NO_SOURCE;
    const nextAttemptAt = waitMs === undefined || delivery.replayId || superseded ? null : at + waitMs;
    this.outcomes.record(delivery, {
      ...attempt,
      kind: 'attempt_failed',
      failure,
      reason,
      nextAttemptAt,
      body: delivery.body,
    });
  }

  onModuleDestroy(): Promise<void> {
    return this.egress.close();
  }
}

function triggerOf({ replayId, attemptNumber }: Delivery): AttemptFailed['trigger'] {
  if (replayId) return 'replay';
  return attemptNumber === 1 ? 'initial' : 'retry';
}
