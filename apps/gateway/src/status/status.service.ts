import { questions } from '@godwit/contracts';
import { Cluster, lagOf, rejectedTopic } from '@godwit/kafka';
import { Asker, describeError, log, SETTINGS, within, type Settings } from '@godwit/runtime';
import { Inject, Injectable } from '@nestjs/common';
import { DataSource, In } from 'typeorm';
import type { AnswerTo } from '../api/operation.ts';
import { writeTime } from '../api/time.ts';
import { EndpointEntity } from '../endpoints/endpoint.entity.ts';
import { statusOf } from '../endpoints/present-endpoint.ts';
import type { Range } from '../stats/stats.operations.ts';
import { presentSummary, StatsService } from '../stats/stats.service.ts';
import { wholeHoursAgo } from '../stats/time-axis.ts';
import type { getStatus } from './status.operations.ts';
import { isOff, watchedServices } from './watched-services.ts';

type Status = Awaited<AnswerTo<typeof getStatus>>;

const PATIENCE_MS = 4000;
const WORST_ENDPOINTS = 20;

/** It is wanted most when something is down, so each part fails on its own. */
@Injectable()
export class StatusService {
  constructor(
    @Inject(SETTINGS) private readonly settings: Settings,
    private readonly cluster: Cluster,
    private readonly dataSource: DataSource,
    private readonly asker: Asker,
    private readonly stats: StatsService,
  ) {}

  async read(range: Range): Promise<Status> {
    const unavailable: string[] = [];
    const part = <T>(name: keyof Status, reading: Promise<T>) =>
      within(PATIENCE_MS, reading).catch((error: unknown) => {
        log.debug({ error: describeError(error) }, `The status lacks ${name}`);
        unavailable.push(name);
        return null;
      });
    const [services, overdue, rejected, throughput, worst] = await Promise.all([
      part('services', this.services()),
      part('oldest_overdue_delivery', this.asker.ask(questions.findOldestOverdue, {})),
      part('rejected_inbox_records', this.cluster.ranges(rejectedTopic)),
      part('throughput', this.stats.overTime(range)),
      part('worst_endpoints', this.worstEndpoints()),
    ]);
    return {
      services:
        services ?? Object.keys(watchedServices).map((name) => ({ name, state: 'unknown', lag: null, topics: [] })),
      oldest_overdue_delivery: overdue && {
        organization_id: overdue.organizationId,
        webhook_id: overdue.endpointId,
        event_id: overdue.eventId,
        due_at: writeTime(overdue.dueAt),
      },
      rejected_inbox_records: rejected && rejected.reduce((sum, { start, end }) => sum + end - start, 0),
      throughput,
      worst_endpoints: worst,
      unavailable: unavailable.sort(),
    };
  }

  private async services(): Promise<Status['services']> {
    return (await lagOf(this.cluster, watchedServices)).map((found) => {
      const { group, running, topics } = found;
      if (isOff(found, this.settings)) return { name: group, state: 'off', lag: null, topics: [] };
      return {
        name: group,
        state: running ? 'up' : 'down',
        lag: topics.reduce((sum, { lag }) => sum + lag, 0),
        topics,
      };
    });
  }

  private async worstEndpoints(): Promise<Status['worst_endpoints']> {
    const worst = await this.asker.ask(questions.worstEndpoints, { since: wholeHoursAgo(1), limit: WORST_ENDPOINTS });
    const endpoints = await this.dataSource.manager.findBy(EndpointEntity, {
      id: In(worst.map(({ endpointId }) => endpointId)),
    });
    return worst.flatMap((summary) =>
      endpoints
        .filter(({ id }) => id === summary.endpointId)
        .map((endpoint) => ({
          ...presentSummary(summary),
          organization_id: endpoint.organizationId,
          url: endpoint.url,
          status: statusOf(endpoint),
        })),
    );
  }
}
