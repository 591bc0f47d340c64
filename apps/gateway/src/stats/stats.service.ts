import { questions, type EndpointSummary, type RequestOf } from '@godwit/contracts';
import { Asker, SETTINGS, UnansweredError, type Settings } from '@godwit/runtime';
import { Inject, Injectable } from '@nestjs/common';
import { DataSource } from 'typeorm';
import type { z } from 'zod';
import type { AnswerTo } from '../api/operation.ts';
import { writeTime } from '../api/time.ts';
import { endpointIdsOf, findEndpoint } from '../endpoints/find-endpoint.ts';
import {
  COUNT_LIMIT,
  type endpointSummary,
  type getOrganizationStats,
  type getWebhookStats,
  type outcomes,
  type Range,
} from './stats.operations.ts';
import { timeAxis, wholeHoursAgo } from './time-axis.ts';

type Step = z.infer<typeof outcomes> & { accepted: number };

@Injectable()
export class StatsService {
  constructor(
    @Inject(SETTINGS) private readonly settings: Settings,
    private readonly dataSource: DataSource,
    private readonly asker: Asker,
  ) {}

  async ofEndpoint(organizationId: string, endpointId: string, range: Range): AnswerTo<typeof getWebhookStats> {
    await findEndpoint(this.dataSource.manager, organizationId, endpointId);
    const counting = { organizationId, endpointId, most: COUNT_LIMIT + 1 };
    const [{ step_seconds, series }, missed, backlog] = await Promise.all([
      this.overTime(range, { organizationId, endpointId }),
      this.asker.ask(questions.countMissed, counting),
      this.asker.ask(questions.readBacklog, counting).catch(nullIfUnanswered),
    ]);
    return {
      step_seconds,
      series: series.map(({ accepted: _accepted, ...step }) => step),
      backlog: backlog && {
        due: capped(backlog.due),
        scheduled: capped(backlog.scheduled),
        earliest_due_at: backlog.earliestDueAt === null ? null : writeTime(backlog.earliestDueAt),
      },
      missed: capped(missed.count),
    };
  }

  async ofOrganization(organizationId: string): AnswerTo<typeof getOrganizationStats> {
    const endpointIds = await endpointIdsOf(this.dataSource.manager, organizationId);
    const since = wholeHoursAgo(24);
    const summaries = await this.asker.ask(questions.summarizeEndpoints, { organizationId, endpointIds, since });
    return { since: writeTime(since), webhooks: summaries.map(presentSummary) };
  }

  /** Of the whole install, unless an endpoint is named. Quiet steps are there too, so a chart needs no filling in. */
  async overTime(
    range: Range,
    of?: RequestOf<typeof questions.readTallies>['of'],
  ): Promise<{ step_seconds: number; series: Step[] }> {
    const { since, stepMs, starts } = timeAxis(range, this.settings.retentionMs, Date.now());
    const tallies = await this.asker.ask(questions.readTallies, { of, since, stepMs });
    const series = starts.map((start) => {
      const tally = tallies.find((each) => each.start === start);
      return {
        start: writeTime(start),
        accepted: tally?.accepted ?? 0,
        delivered: tally?.delivered ?? 0,
        failed: tally?.failed ?? 0,
        missed: tally?.missed ?? 0,
        mean_duration_ms: tally?.meanDurationMs ?? null,
        max_duration_ms: tally?.maxDurationMs ?? null,
      };
    });
    return { step_seconds: stepMs / 1000, series };
  }
}

export function presentSummary({
  endpointId,
  delivered,
  failed,
  lastFailure,
}: EndpointSummary): z.infer<typeof endpointSummary> {
  return {
    webhook_id: endpointId,
    delivered,
    failed,
    success_rate: delivered + failed === 0 ? null : delivered / (delivered + failed),
    last_failure: lastFailure && {
      attempted_at: writeTime(lastFailure.at),
      event_id: lastFailure.eventId,
      response_status_code: lastFailure.statusCode,
      failure_reason: lastFailure.reason,
    },
  };
}

function nullIfUnanswered(error: unknown): null {
  if (error instanceof UnansweredError) return null;
  throw error;
}

function capped(count: number) {
  return { count: Math.min(count, COUNT_LIMIT), capped: count > COUNT_LIMIT };
}
