import { epochMs, rowSet, select, type Columns } from '@godwit/postgres';
import { Loop, SETTINGS, sweepIntervalMs, type Settings } from '@godwit/runtime';
import { Inject, Injectable, type OnModuleDestroy } from '@nestjs/common';
import type { EntityManager } from 'typeorm';
import { ReservedPool } from '../reserved-pool.ts';
import type { Claim } from './claims.ts';

const SWEEP_ROWS = 10_000;

const keyColumns: Columns<Claim> = {
  organization_id: ['text', (claim) => claim.event.organizationId],
  event_id: ['text', (claim) => claim.eventId],
};
const IN_KEY_ORDER = 'ORDER BY organization_id COLLATE "C", event_id COLLATE "C"';
const retentionAgo = (parameter: string) => `now() - ${parameter} * interval '1 ms'`;

/** A claim that was there already. */
export interface EarlierClaim {
  key: string;
  contentHash: string;
  occurredAt: number;
  round: number;
}

/** Claims that were made together. */
export interface Round {
  id: number;
  earlier: Map<string, EarlierClaim>;
}

class Withdrawn extends Error {}

/**
 * The ids that callers chose. A claim costs one insert: whether its event is stored is kept for its whole round, which
 * has a row in `open_rounds` until then. Claims are locked in key order and rounds in id order, so gateways cannot
 * deadlock.
 */
@Injectable()
export class ClaimStore implements OnModuleDestroy {
  private readonly sweeping = new Loop('Forgetting old event ids', () => this.sweep());

  constructor(
    @Inject(SETTINGS) private readonly settings: Settings,
    private readonly pool: ReservedPool,
  ) {}

  /** Claims the ids that are free. `goOn` sees the others, and can take the whole round back. */
  async open(claims: Claim[], goOn: (earlier: Round['earlier']) => boolean): Promise<Round | undefined> {
    const { sql, names, parameters } = rowSet(claims, {
      ...keyColumns,
      content_hash: ['text', (claim) => claim.contentHash],
      occurred_at: ['timestamptz', (claim) => claim.occurredAt],
    });
    try {
      return await this.pool.manager.transaction(async (transaction) => {
        // A claim that has expired is replaced, because the sweep may have removed its round. So is a void one.
        const [{ id, count }] = (await select(
          transaction,
          `WITH opened AS (INSERT INTO gateway.open_rounds DEFAULT VALUES RETURNING id),
           made AS (
             INSERT INTO gateway.event_claims AS claim (${names}, round, claimed_at)
             SELECT *, (SELECT id FROM opened), now() FROM ${sql} ${IN_KEY_ORDER}
             ON CONFLICT (organization_id, event_id) DO UPDATE
             SET (content_hash, occurred_at, round, claimed_at) =
               (excluded.content_hash, excluded.occurred_at, excluded.round, excluded.claimed_at)
             WHERE claim.claimed_at < ${retentionAgo('$5')}
               OR claim.round <= (SELECT last_round FROM gateway.erasures WHERE organization_id = claim.organization_id)
             RETURNING 1)
           SELECT id, (SELECT count(*) FROM made) FROM opened`,
          [...parameters, this.settings.retentionMs],
        )) as [{ id: number; count: number }];
        const found = count < claims.length ? await earlierClaims(transaction, claims, id) : [];
        const earlier = new Map(found.map((claim) => [claim.key, claim]));
        if (!goOn(earlier)) throw new Withdrawn();
        return { id, earlier };
      });
    } catch (error) {
      if (error instanceof Withdrawn) return undefined;
      throw error;
    }
  }

  /**
   * Calls `write` with the claims that are not published yet, each with the time that it was first given. Their rounds
   * stay locked meanwhile, so a gateway with the same id waits, and then has nothing to write.
   */
  publishOnce({ id, earlier }: Round, claims: Claim[], write: (unpublished: Claim[]) => Promise<void>): Promise<void> {
    const roundOf = ({ key }: Claim) => earlier.get(key)?.round ?? id;
    return this.pool.manager.transaction(async (transaction) => {
      const close = 'DELETE FROM gateway.open_rounds WHERE id = $1 RETURNING id, published';
      const lock = 'SELECT id, published FROM gateway.open_rounds WHERE id = ANY ($1) ORDER BY id FOR UPDATE';
      const rounds = await select<{ id: number; published: string[] }>(
        transaction,
        earlier.size === 0 ? close : lock,
        earlier.size === 0 ? [id] : [[...new Set([id, ...claims.map(roundOf)])]],
      );
      if (earlier.size > 0) await transaction.query(close, [id]);

      const open = new Map(rounds.map((round) => [round.id, new Set(round.published)]));
      const unpublished = claims.filter((claim) => open.get(roundOf(claim))?.has(claim.key) === false);
      await write(
        unpublished.map((claim) => {
          const first = earlier.get(claim.key);
          return first ? { ...claim, occurredAt: first.occurredAt } : claim;
        }),
      );
      await markTakenOver(
        transaction,
        unpublished.filter(({ key }) => earlier.has(key)),
        roundOf,
      );
    });
  }

  onModuleDestroy(): Promise<void> {
    return this.sweeping.stop();
  }

  /** A round that was never closed outlives its claims, or they would pass for published. */
  private async sweep(): Promise<number> {
    const [swept] = await select<{ count: number }>(
      this.pool.manager,
      `WITH swept AS (
         DELETE FROM gateway.event_claims WHERE ctid = ANY (ARRAY(
           SELECT ctid FROM gateway.event_claims WHERE claimed_at < ${retentionAgo('$1')}
           ORDER BY claimed_at LIMIT ${SWEEP_ROWS} FOR UPDATE SKIP LOCKED))
         RETURNING 1),
       abandoned AS (
         DELETE FROM gateway.open_rounds WHERE id IN (
           SELECT id FROM gateway.open_rounds WHERE opened_at < ${retentionAgo('$1')} - interval '1 hour'
           FOR UPDATE SKIP LOCKED))
       SELECT count(*) FROM swept`,
      [this.settings.retentionMs],
    );
    const more = (await this.sweepErased()) || swept?.count === SWEEP_ROWS;
    return more ? 0 : sweepIntervalMs(this.settings.retentionMs);
  }

  /** Answers whether there may be more to do. A claim that is locked is being replaced, or else expires. */
  private async sweepErased(): Promise<boolean> {
    const erasures = await select(
      this.pool.manager,
      `WITH erasure AS (SELECT * FROM gateway.erasures WHERE NOT tidy LIMIT 1),
       swept AS (
         DELETE FROM gateway.event_claims WHERE ctid = ANY (ARRAY(
           SELECT ctid FROM gateway.event_claims
           WHERE organization_id = (SELECT organization_id FROM erasure) AND round <= (SELECT last_round FROM erasure)
           ORDER BY event_id LIMIT ${SWEEP_ROWS} FOR UPDATE SKIP LOCKED))
         RETURNING 1),
       finished AS (
         UPDATE gateway.erasures SET tidy = true
         WHERE last_round = (SELECT last_round FROM erasure) AND NOT EXISTS (TABLE swept))
       SELECT FROM erasure`,
    );
    return erasures.length > 0;
  }
}

function earlierClaims(transaction: EntityManager, claims: Claim[], ownRound: number): Promise<EarlierClaim[]> {
  const { sql, parameters } = rowSet(claims, keyColumns);
  return select(
    transaction,
    `SELECT organization_id || '/' || event_id AS key, content_hash AS "contentHash", round,
       ${epochMs('occurred_at')} AS "occurredAt"
     FROM ${sql} JOIN gateway.event_claims USING (organization_id, event_id) WHERE round <> $3`,
    [...parameters, ownRound],
  );
}

/** Notes in other rounds which of their events are stored now. The retention of those claims starts again. */
async function markTakenOver(
  transaction: EntityManager,
  claims: Claim[],
  roundOf: (claim: Claim) => number,
): Promise<void> {
  if (claims.length === 0) return;
  const { sql, parameters } = rowSet(claims, { ...keyColumns, taken_from: ['int8', roundOf] });
  await transaction.query(
    `WITH renewed AS (
       UPDATE gateway.event_claims SET claimed_at = now() WHERE ctid = ANY (ARRAY(
         SELECT claim.ctid FROM ${sql} JOIN gateway.event_claims claim USING (organization_id, event_id)
         ${IN_KEY_ORDER} FOR UPDATE OF claim)))
     UPDATE gateway.open_rounds SET published = published || keys
     FROM (SELECT taken_from, array_agg(organization_id || '/' || event_id) AS keys FROM ${sql} GROUP BY 1) taken
     WHERE id = taken_from`,
    parameters,
  );
}
