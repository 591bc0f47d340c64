import { Controller } from '@nestjs/common';
import type { AnswerTo, CallOf } from '../api/operation.ts';
import { Call, Route } from '../rest/route.ts';
import { getOrganizationStats, getWebhookStats } from './stats.operations.ts';
import { StatsService } from './stats.service.ts';

@Controller()
export class StatsController {
  constructor(private readonly stats: StatsService) {}

  @Route(getWebhookStats)
  ofEndpoint(
    @Call() { organizationId, params, query }: CallOf<typeof getWebhookStats>,
  ): AnswerTo<typeof getWebhookStats> {
    return this.stats.ofEndpoint(organizationId, params.id, query.range);
  }

  @Route(getOrganizationStats)
  ofOrganization(
    @Call() { organizationId }: CallOf<typeof getOrganizationStats>,
  ): AnswerTo<typeof getOrganizationStats> {
    return this.stats.ofOrganization(organizationId);
  }
}
