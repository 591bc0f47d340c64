import { Cluster, lagOf, rejectedTopic, type GroupLag } from '@godwit/kafka';
import { gauge, SETTINGS, type Settings } from '@godwit/runtime';
import { Inject, Injectable } from '@nestjs/common';
import { isOff, watchedServices } from './watched-services.ts';

/** The gateway reports these for all, since a consumer that is down cannot say how far behind it is. */
@Injectable()
export class LagMetrics {
  private reading: Promise<GroupLag[]> | undefined;

  constructor(
    @Inject(SETTINGS) private readonly settings: Settings,
    private readonly cluster: Cluster,
  ) {
    gauge(
      'godwit_consumer_lag_records',
      'Records that a consumer group has yet to finish',
      async () =>
        (await this.groups()).flatMap(({ group, topics }) =>
          topics.map(({ name, lag }) => ({ labels: { group, topic: name }, value: lag })),
        ),
      ['group', 'topic'],
    );
    gauge(
      'godwit_consumer_up',
      'Whether a consumer group has a member',
      async () => (await this.groups()).map(({ group, running }) => ({ labels: { group }, value: Number(running) })),
      ['group'],
    );
    gauge('godwit_inbox_rejected_records', 'Records of the inbox that were ever refused', async () =>
      (await cluster.ranges(rejectedTopic)).reduce((sum, { end }) => sum + end, 0),
    );
  }

  private async groups(): Promise<GroupLag[]> {
    this.reading ??= lagOf(this.cluster, watchedServices).finally(() => (this.reading = undefined));
    return (await this.reading).filter((found) => !isOff(found, this.settings));
  }
}
