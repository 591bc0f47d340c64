import { questions, type ReplayProgress } from '@godwit/contracts';
import { quotaDay, replayWindow } from '@godwit/policy';
import { Asker, SETTINGS, type Settings } from '@godwit/runtime';
import { Inject, Injectable } from '@nestjs/common';
import { DataSource } from 'typeorm';
import { ApiError } from '../api/api-error.ts';
import type { AnswerTo, CallOf } from '../api/operation.ts';
import { cursorTime, readPage, type Listing } from '../api/pages.ts';
import { writeTime } from '../api/time.ts';
import { findEndpoint } from '../endpoints/find-endpoint.ts';
import { Idempotency } from '../idempotency/idempotency.ts';
import type { createWebhookReplay, listWebhookReplays, Replay } from './replay.operations.ts';

type Asked = CallOf<typeof createWebhookReplay>['body'];

@Injectable()
export class ReplaysService {
  constructor(
    @Inject(SETTINGS) private readonly settings: Settings,
    private readonly dataSource: DataSource,
    private readonly asker: Asker,
    private readonly idempotency: Idempotency,
  ) {}

  async request(organizationId: string, endpointId: string, asked: Asked): Promise<void> {
    const { paused } = await findEndpoint(this.dataSource.manager, organizationId, endpointId);
    const requestedAt = Date.now();
    const window = replayWindow({ since: asked.since ?? undefined, until: asked.until ?? undefined }, requestedAt);
    if (!window) throw backwardWindow(asked);

    const includeMissed = asked.include_missed ?? false;
    const replayId = this.idempotency.id('whr');
    const request = { replayId, organizationId, endpointId, requestedAt, ...window, includeMissed, paused };
    if ((await this.asker.ask(questions.requestReplay, request)).accepted) return;
    const { resetsAt } = quotaDay(requestedAt);
    throw new ApiError(
      'WebhookReplayQuotaExceeded',
      `An organization has ${this.settings.replayQuota} replays a day. The next can be requested at ${writeTime(resetsAt)}.`,
    ).retryAfter(resetsAt - requestedAt);
  }

  async list(
    organizationId: string,
    endpointId: string,
    query: CallOf<typeof listWebhookReplays>['query'],
  ): AnswerTo<typeof listWebhookReplays> {
    await findEndpoint(this.dataSource.manager, organizationId, endpointId);
    const listing: Listing<ReplayProgress, number> = {
      name: 'replays',
      order: 'desc',
      value: cursorTime,
      placeOf: ({ requestedAt, replayId }) => [requestedAt, replayId],
      fetch: (order, place, limit) => {
        const beyond = place && { requestedAt: place[0], replayId: place[1] };
        return this.asker.ask(questions.listReplays, { endpointId, order, beyond, limit });
      },
    };
    const at = Date.now();
    const [page, { used }] = await Promise.all([
      readPage(query, listing, present),
      this.asker.ask(questions.readReplayQuota, { organizationId, at }),
    ]);
    const limit = this.settings.replayQuota;
    return {
      ...page,
      quota: { limit, remaining: Math.max(limit - used, 0), resets_at: writeTime(quotaDay(at).resetsAt) },
    };
  }
}

function backwardWindow({ since, until }: Asked): ApiError {
  if (typeof since !== 'number') return ApiError.invalid('until', 'is over 24 hours ago, so since has to be given too');
  return ApiError.invalid('since', typeof until === 'number' ? 'must not be after until' : 'must not be in the future');
}

function present(replay: ReplayProgress): Replay {
  return {
    id: replay.replayId,
    state: replay.state,
    stop_reason: replay.stopReason,
    since: writeTime(replay.since),
    until: writeTime(replay.until),
    include_missed: replay.includeMissed,
    selected: replay.selected,
    delivered: replay.delivered,
    failed: replay.failed,
    skipped: replay.skipped,
    capped: replay.capped,
    requested_at: writeTime(replay.requestedAt),
    finished_at: replay.finishedAt === null ? null : writeTime(replay.finishedAt),
  };
}
