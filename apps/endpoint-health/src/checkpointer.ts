import { topics, type HealthCheckpointed } from '@godwit/contracts';
import { Cluster, FactWriter } from '@godwit/kafka';
import { Loop, SETTINGS, type Settings } from '@godwit/runtime';
import { Inject, Injectable, type BeforeApplicationShutdown } from '@nestjs/common';
import { DataSource, type EntityManager } from 'typeorm';
import type { HealthRow } from './health-row.ts';
import { deleteRows, lockDueRows, saveRows } from './health.store.ts';

const ROWS_PER_TRANSACTION = 250;
const POLL_MS = 1000;

/** Writes due rows to the `health` topic. A row stays due until Kafka has it, so a crash repeats and never loses. */
@Injectable()
export class Checkpointer implements BeforeApplicationShutdown {
  private readonly writer: FactWriter<HealthCheckpointed>;
  private readonly loop = new Loop('Checkpointing health', async () => {
    const count = await this.dataSource.transaction((transaction) => this.writeDue(transaction));
    return count === ROWS_PER_TRANSACTION ? 0 : POLL_MS;
  });

  constructor(
    @Inject(SETTINGS) private readonly settings: Settings,
    private readonly dataSource: DataSource,
    cluster: Cluster,
  ) {
    this.writer = new FactWriter(cluster, topics.health, { timeoutMs: 4000 });
  }

  wake(): void {
    this.loop.wake();
  }

  async beforeApplicationShutdown(): Promise<void> {
    await this.loop.stop();
    this.writer.close();
  }

  /** The rows' locks keep an endpoint's checkpoints in order, whichever replica writes them. */
  private async writeDue(transaction: EntityManager): Promise<number> {
    const now = Date.now();
    const due = await lockDueRows(transaction, now, ROWS_PER_TRANSACTION);
    const forgotten = due.filter(({ checkpointStatus }) => checkpointStatus === 'deleted');
    const kept = due.filter(({ checkpointStatus }) => checkpointStatus !== 'deleted');
    await Promise.all([
      ...forgotten.map(({ endpointId, organizationId }) => this.writer.remove(endpointId, organizationId)),
      ...kept.map((row) => this.writer.put(row.endpointId, checkpointOf(row))),
    ]);
    await deleteRows(transaction, forgotten);
    await saveRows(
      transaction,
      kept.map((row) => this.checkpointed(row, now)),
    );
    return due.length;
  }

  private checkpointed(row: HealthRow, now: number): HealthRow {
    const { status } = row.health;
    // A deletion is remembered until the attempts that were under way have ended, and have left Kafka too.
    const dueAt = status === 'deleted' ? now + 2 * (this.settings.requestTimeoutMs + this.settings.retentionMs) : null;
    return { ...row, notices: [], checkpointStatus: status, checkpointAt: now, dueAt };
  }
}

function checkpointOf({ organizationId, endpointId, health, attemptsOffset, notices }: HealthRow): HealthCheckpointed {
  return { kind: 'health_checkpointed', organizationId, endpointId, health, attemptsOffset, notices };
}
