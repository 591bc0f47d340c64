import { epochMs, rowSet, select, type Columns } from '@godwit/postgres';
import { Loop, SETTINGS, type Settings } from '@godwit/runtime';
import { Inject, Injectable, type OnModuleDestroy } from '@nestjs/common';
import { ReservedPool } from '../reserved-pool.ts';
import type { Claim } from './claims.ts';

const SWEEP_ROWS = 10_000;
const LONGEST_SWEEP_INTERVAL_MS = 60_000;

const keyColumns: Columns<Claim> = {
  organization_id: ['text', (claim) => claim.event.organizationId],
  event_id: ['text', (claim) => claim.eventId],
};
const KEY = `organization_id || '/' || event_id AS key`;
const IN_KEY_ORDER = 'ORDER BY organization_id COLLATE "C", event_id COLLATE "C"';

class Conflicts extends Error {
  constructor(readonly claims: Claim[]) {
    super();
  }
}

/** The ids that callers chose. Rows are always locked in key order, so that gateways cannot deadlock. */
@Injectable()
export class ClaimStore implements OnModuleDestroy {
  private readonly sweeping = new Loop('Forgetting old event ids', () => this.sweep());

  constructor(
    @Inject(SETTINGS) private readonly settings: Settings,
    private readonly pool: ReservedPool,
  ) {}

  /** Answers the claims whose id stands for other content. If there are any, nothing is claimed. */
  async claimAllOrNone(claims: Claim[]): Promise<Claim[]> {
    const { sql, names, parameters } = rowSet(claims, {
      ...keyColumns,
      content_hash: ['text', (claim) => claim.contentHash],
      occurred_at: ['timestamptz', (claim) => claim.occurredAt],
    });
    try {
      await this.pool.manager.transaction(async (transaction) => {
        // The update renews a claim whose event is still to be written, and flags a conflict until the rollback.
        const conflicting = await select<{ key: string }>(
          transaction,
          `WITH touched AS (
             INSERT INTO gateway.event_claims AS claim (${names}, claimed_at)
             SELECT *, now() FROM ${sql} ${IN_KEY_ORDER}
             ON CONFLICT (organization_id, event_id) DO UPDATE
             SET claimed_at = now(), content_hash = CASE claim.content_hash WHEN excluded.content_hash THEN claim.content_hash ELSE '' END
             WHERE claim.content_hash <> excluded.content_hash OR NOT claim.published
             RETURNING ${KEY}, content_hash)
           SELECT key FROM touched WHERE content_hash = ''`,
          parameters,
        );
        const keys = new Set(conflicting.map(({ key }) => key));
        if (keys.size > 0) throw new Conflicts(claims.filter(({ key }) => keys.has(key)));
      });
      return [];
    } catch (error) {
      if (error instanceof Conflicts) return error.claims;
      throw error;
    }
  }

  /**
   * Calls `write` with the claims that are not published yet, each with the time that it was first given.
   * They stay locked meanwhile, so a gateway with the same id waits, and then has nothing to write.
   */
  publishOnce(claims: Claim[], write: (unpublished: Claim[]) => Promise<void>): Promise<void> {
    const { sql, parameters } = rowSet(claims, keyColumns);
    return this.pool.manager.transaction(async (transaction) => {
      const rows = await select<{ key: string; occurredAt: number }>(
        transaction,
        `UPDATE gateway.event_claims SET published = true
         WHERE ctid = ANY (ARRAY(
           SELECT claim.ctid FROM ${sql} JOIN gateway.event_claims claim USING (organization_id, event_id)
           WHERE NOT published ${IN_KEY_ORDER} FOR UPDATE OF claim))
         RETURNING ${KEY}, ${epochMs('occurred_at')} AS "occurredAt"`,
        parameters,
      );
      const firstTimes = new Map(rows.map(({ key, occurredAt }) => [key, occurredAt]));
      await write(
        claims.flatMap((claim) => {
          const occurredAt = firstTimes.get(claim.key);
          return occurredAt === undefined ? [] : { ...claim, occurredAt };
        }),
      );
    });
  }

  onModuleDestroy(): Promise<void> {
    return this.sweeping.stop();
  }

  private async sweep(): Promise<number> {
    const [swept] = await select<{ count: number }>(
      this.pool.manager,
      `WITH swept AS (
         DELETE FROM gateway.event_claims WHERE ctid = ANY (ARRAY(
           SELECT ctid FROM gateway.event_claims WHERE claimed_at < now() - $1 * interval '1 ms'
           ORDER BY claimed_at LIMIT ${SWEEP_ROWS} FOR UPDATE SKIP LOCKED))
         RETURNING 1)
       SELECT count(*) FROM swept`,
      [this.settings.retentionMs],
    );
    return swept?.count === SWEEP_ROWS ? 0 : Math.min(this.settings.retentionMs / 4, LONGEST_SWEEP_INTERVAL_MS);
  }
}
