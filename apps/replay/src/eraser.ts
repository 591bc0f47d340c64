import { quotaDay } from '@godwit/policy';
import { select, takeTurn } from '@godwit/postgres';
import { Loop, SETTINGS, sweepIntervalMs, type Settings } from '@godwit/runtime';
import { Inject, Injectable, type OnModuleDestroy } from '@nestjs/common';
import { DataSource, type EntityManager } from 'typeorm';

/** A gateway whose clock is behind may still count against yesterday. */
const CLOCK_MARGIN_MS = 60_000;

/** Removes replays with their endpoint or organization, and a retention period after they last made progress. */
@Injectable()
export class Eraser implements OnModuleDestroy {
  private readonly expiring = new Loop('Removing old replays', () => this.expire());

  constructor(
    @Inject(SETTINGS) private readonly settings: Settings,
    private readonly dataSource: DataSource,
  ) {}

  endpoint(transaction: EntityManager, endpointId: string): Promise<void> {
    return erase(transaction, 'endpoint_id = $1', [endpointId]);
  }

  /** Replays that were requested after the deletion at `offset` belong to a new organization with the same id. */
  async organization(transaction: EntityManager, organizationId: string, offset: number): Promise<void> {
    await erase(transaction, 'organization_id = $1 AND attempts_offset <= $2', [organizationId, offset]);
    await transaction.query('DELETE FROM replay.quotas WHERE organization_id = $1', [organizationId]);
  }

  onModuleDestroy(): Promise<void> {
    return this.expiring.stop();
  }

  private async expire(): Promise<number> {
    const { retentionMs } = this.settings;
    await this.dataSource.transaction(async (transaction) => {
      await takeTurn(transaction, 'replay retention');
      await erase(transaction, 'id IN (SELECT id FROM replay.replays WHERE changed_at < $1 FOR UPDATE SKIP LOCKED)', [
        new Date(Date.now() - retentionMs),
      ]);
    });
    await this.dataSource.query('DELETE FROM replay.quotas WHERE day < $1', [
      new Date(quotaDay(Date.now() - CLOCK_MARGIN_MS).startsAt),
    ]);
    return sweepIntervalMs(retentionMs);
  }
}

async function erase(transaction: EntityManager, condition: string, parameters: unknown[]): Promise<void> {
  const erased = await select<{ id: string }>(
    transaction,
    `DELETE FROM replay.replays WHERE ${condition} RETURNING id`,
    parameters,
  );
  if (erased.length === 0) return;
  // A statement of its own, which also sees a selection that was stored while the first waited for its lock.
  await transaction.query('DELETE FROM replay.redeliveries WHERE replay_id = ANY ($1)', [erased.map(({ id }) => id)]);
}
