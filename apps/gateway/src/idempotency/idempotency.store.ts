import { rowSet, select } from '@godwit/postgres';
import { Loop, type SecretBox } from '@godwit/runtime';
import { Injectable, type OnModuleDestroy } from '@nestjs/common';
import { DataSource, type EntityManager } from 'typeorm';

/** How long a call holds its key after its gateway was last heard of. */
export const LEASE_MS = 10_000;
const LEASE_END = `now() + interval '${LEASE_MS} ms'`;
const KEPT = `interval '3 h'`;
const SWEEP_INTERVAL_MS = 60_000;
const RESEALED_AT_ONCE = 500;
const STILL_MINE = 'id = $1 AND run = $2 AND sealed_answer IS NULL';

/** One try at a call. */
export interface Run {
  /** Stands for the caller, the organization and the key. */
  id: string;
  token: string;
  /** Erasing this organization erases the answer. */
  organizationId: string | null;
  requestHash: string;
}

export interface Earlier {
  requestHash: string;
  sealedAnswer: string | null;
}

@Injectable()
export class IdempotencyStore implements OnModuleDestroy {
  private readonly sweeping = new Loop('Forgetting old idempotency keys', async () => {
    await this.dataSource.query(
      `DELETE FROM gateway.idempotent_calls
       WHERE id IN (
         SELECT id FROM gateway.idempotent_calls
         WHERE expires_at < now() AND (sealed_answer IS NOT NULL OR expires_at < now() - ${KEPT}) FOR UPDATE SKIP LOCKED)`,
    );
    return SWEEP_INTERVAL_MS;
  });

  constructor(private readonly dataSource: DataSource) {}

  /** Takes the key for `run`, or answers the call that has it. Tries at one request share a seed until one is answered. */
  async begin({ id, token, organizationId, requestHash }: Run): Promise<Earlier | { seed: string }> {
    const db = this.dataSource.manager;
    const [taken] = await select<{ seed: string }>(
      db,
      `INSERT INTO gateway.idempotent_calls AS held (id, run, organization_id, request_hash, expires_at)
       VALUES ($1, $2, $3, $4, ${LEASE_END})
       ON CONFLICT (id) DO UPDATE
       SET run = $2, organization_id = $3, request_hash = $4, sealed_answer = NULL, expires_at = ${LEASE_END},
         seed = CASE WHEN held.sealed_answer IS NULL AND held.request_hash = $4 THEN held.seed ELSE excluded.seed END
       WHERE held.expires_at < now() RETURNING seed`,
      [id, token, organizationId, requestHash],
    );
    if (taken) return taken;
    const [earlier] = await select<Earlier>(
      db,
      `SELECT request_hash AS "requestHash", sealed_answer AS "sealedAnswer" FROM gateway.idempotent_calls WHERE id = $1`,
      [id],
    );
    // Removed in between: the next try takes the key.
    return earlier ?? { requestHash, sealedAnswer: null };
  }

  async renew({ id, token }: Run): Promise<void> {
    const sql = `UPDATE gateway.idempotent_calls SET expires_at = ${LEASE_END} WHERE ${STILL_MINE}`;
    await this.dataSource.query(sql, [id, token]);
  }

  /** Answers false if the key has an answer already, or has gone to another run. */
  async finish({ id, token }: Run, sealedAnswer: string, db = this.dataSource.manager): Promise<boolean> {
    const finished = await select(
      db,
      `UPDATE gateway.idempotent_calls SET sealed_answer = $3, expires_at = now() + ${KEPT}
       WHERE ${STILL_MINE} RETURNING id`,
      [id, token, sealedAnswer],
    );
    return finished.length > 0;
  }

  /** The row stays for its seed. It gets another run, so that a late renewal does not take the key again. */
  async release({ id, token }: Run): Promise<void> {
    const sql = `UPDATE gateway.idempotent_calls SET run = gen_random_uuid(), expires_at = now() WHERE ${STILL_MINE}`;
    await this.dataSource.query(sql, [id, token]);
  }

  /** Calls under way stay, among them the one that erases the organization. */
  async eraseAnswers(transaction: EntityManager, organizationId: string): Promise<void> {
    await transaction.query(
      'DELETE FROM gateway.idempotent_calls WHERE organization_id = $1 AND (sealed_answer IS NOT NULL OR expires_at < now())',
      [organizationId],
    );
  }

  /** Moves some answers from the previous encryption key to the present one, and tells how many. */
  reseal(box: SecretBox): Promise<number> {
    return this.dataSource.transaction(async (transaction) => {
      const rows = await select<{ id: string; sealed: string }>(
        transaction,
        `SELECT id, sealed_answer AS sealed FROM gateway.idempotent_calls
         WHERE sealed_answer ^@ ANY ($1) AND NOT sealed_answer ^@ $2 LIMIT ${RESEALED_AT_ONCE} FOR UPDATE`,
        [box.knownPrefixes, box.prefix],
      );
      const { sql, parameters } = rowSet(rows, {
        call_id: ['text', ({ id }) => id],
        sealed: ['text', ({ id, sealed }) => box.reseal(sealed, id)],
      });
      await transaction.query(
        `UPDATE gateway.idempotent_calls SET sealed_answer = sealed FROM ${sql} WHERE id = call_id`,
        parameters,
      );
      return rows.length;
    });
  }

  onModuleDestroy(): Promise<void> {
    return this.sweeping.stop();
  }
}
