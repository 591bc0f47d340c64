import { questions, type AnswerOf, type StatusChange } from '@godwit/contracts';
import { pauseDueAt } from '@godwit/policy';
import { Asker, SETTINGS, type Settings } from '@godwit/runtime';
import { Inject, Injectable } from '@nestjs/common';
import { DataSource } from 'typeorm';
import { z } from 'zod';
import type { AnswerTo, CallOf } from '../api/operation.ts';
import { readPage, type Listing } from '../api/pages.ts';
import { writeTime } from '../api/time.ts';
import { EndpointEntity } from '../endpoints/endpoint.entity.ts';
import { findEndpoint } from '../endpoints/find-endpoint.ts';
import { statusOf } from '../endpoints/present-endpoint.ts';
import { OrganizationEntity } from '../organizations/organization.entity.ts';
import type { getWebhookHealth } from './health.operations.ts';

@Injectable()
export class HealthService {
  constructor(
    @Inject(SETTINGS) private readonly settings: Settings,
    private readonly dataSource: DataSource,
    private readonly asker: Asker,
  ) {}

  async get(
    organizationId: string,
    endpointId: string,
    query: CallOf<typeof getWebhookHealth>['query'],
  ): AnswerTo<typeof getWebhookHealth> {
    const status = statusOf(await findEndpoint(this.dataSource.manager, organizationId, endpointId));
    const health = await this.asker.ask(questions.readHealth, { endpointId });
    const history = health.status === 'deleted' ? [] : health.history;
    // The gateway's status leads: health hears of a resume, a new URL or a test a moment later.
    const outage = status !== 'active' && 'outage' in health ? health.outage : null;
    const pause = status === 'paused' && health.status === 'paused' ? history[0] : undefined;
    return {
      status,
      failing_since: outage && writeTime(outage.since),
      last_failed_at: outage && writeTime(outage.lastFailedAt),
      last_error: outage && outage.lastError,
      pauses_at: outage && status === 'degraded' ? writeTime(pauseDueAt(this.settings, outage)) : null,
      paused_at: pause ? writeTime(pause.at) : null,
      ...(await readPage(query, newestFirst(history), ({ number, at, ...change }) => ({
        ...change,
        changed_at: writeTime(at),
      }))),
    };
  }

  async describe(organizationId: string, id: string): Promise<AnswerOf<typeof questions.describeEndpoint>> {
    const endpoint = await this.dataSource.manager.findOneBy(EndpointEntity, { organizationId, id });
    const organization = await this.dataSource.manager.findOneBy(OrganizationEntity, { id: organizationId });
    if (!endpoint || !organization) return null;
    const { origin, pathname } = new URL(endpoint.url);
    const { name: organizationName, ownerEmails } = organization;
    return { organizationName, ownerEmails, url: origin + pathname, description: endpoint.description };
  }
}

function newestFirst(history: StatusChange[]): Listing<StatusChange, number> {
  return {
    name: 'health',
    order: 'desc',
    value: z.int(),
    placeOf: ({ number, status }) => [number, status],
    fetch: (order, beyond, limit) => {
      const sign = order === 'asc' ? 1 : -1;
      const found = history.filter(({ number }) => !beyond || sign * (number - beyond[0]) > 0);
      return Promise.resolve((order === 'asc' ? found.reverse() : found).slice(0, limit));
    },
  };
}
