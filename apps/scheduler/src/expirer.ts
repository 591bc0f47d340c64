import { topics, type DeliveryExpired } from '@godwit/contracts';
import { Cluster, FactWriter } from '@godwit/kafka';
import { Loop, SETTINGS, sweepIntervalMs, type Settings } from '@godwit/runtime';
import { Inject, Injectable, type OnModuleDestroy } from '@nestjs/common';
import { DataSource } from 'typeorm';
import { Releaser } from './releaser.ts';
import { forgetResends } from './resend.store.ts';
import { WaitingStore } from './waiting.store.ts';

/** Ends deliveries that have waited the whole retention period for their turn, which bounds the table, and those of a stopped replay. */
@Injectable()
export class Expirer implements OnModuleDestroy {
  private readonly writer;
  private readonly announce = (facts: DeliveryExpired[]) => this.writer.appendAll(facts);
  private readonly expiring = new Loop('Ending deliveries that waited too long', () => this.expire());

  constructor(
    @Inject(SETTINGS) private readonly settings: Settings,
    cluster: Cluster,
    private readonly dataSource: DataSource,
    private readonly releaser: Releaser,
    private readonly store: WaitingStore,
  ) {
    this.writer = new FactWriter(cluster, topics.attempts, { timeoutMs: 5000 });
  }

  async endReplay(endpointId: string, replayId: string): Promise<void> {
    let count;
    do count = await this.store.expire([endpointId], { replayId }, this.announce);
    while (count > 0);
  }

  async onModuleDestroy(): Promise<void> {
    await this.expiring.stop();
    this.writer.close();
  }

  private async expire(): Promise<number> {
    const { retentionMs } = this.settings;
    const endpointIds = (await this.store.endpoints(this.releaser.partitions)).map(({ endpointId }) => endpointId);
    const count = await this.store.expire(endpointIds, { dueBefore: Date.now() - retentionMs }, this.announce);
    if (count > 0) return 0;
    await forgetResends(this.dataSource.manager);
    return sweepIntervalMs(retentionMs);
  }
}
