import { topics } from '@godwit/contracts';
import { Cluster, FactWriter } from '@godwit/kafka';
import { Loop, SETTINGS, type Settings } from '@godwit/runtime';
import { Inject, Injectable, type OnModuleDestroy } from '@nestjs/common';
import { Releaser } from './releaser.ts';
import { WaitingStore } from './waiting.store.ts';

const LONGEST_INTERVAL_MS = 60_000;

/** Ends deliveries that have waited the whole retention period for their turn. This is what bounds the table. */
@Injectable()
export class Expirer implements OnModuleDestroy {
  private readonly writer;
  private readonly expiring = new Loop('Ending deliveries that waited too long', () => this.expire());

  constructor(
    @Inject(SETTINGS) private readonly settings: Settings,
    cluster: Cluster,
    private readonly releaser: Releaser,
    private readonly store: WaitingStore,
  ) {
    this.writer = new FactWriter(cluster, topics.attempts, { timeoutMs: 5000 });
  }

  async onModuleDestroy(): Promise<void> {
    await this.expiring.stop();
    this.writer.close();
  }

  private async expire(): Promise<number> {
    const { retentionMs } = this.settings;
    const endpointIds = (await this.store.endpoints(this.releaser.partitions)).map(({ endpointId }) => endpointId);
    const count = await this.store.expire(endpointIds, Date.now() - retentionMs, (facts) =>
      this.writer.appendAll(facts),
    );
    return count > 0 ? 0 : Math.min(retentionMs / 4, LONGEST_INTERVAL_MS);
  }
}
