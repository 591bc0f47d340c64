import type { SchedulerFact } from '@godwit/policy';
import { select } from '@godwit/postgres';
import type { EntityManager } from 'typeorm';

/** Leaves out the resends that were taken before, and remembers the others. */
export async function withoutRepeatedResends(db: EntityManager, facts: SchedulerFact[]): Promise<SchedulerFact[]> {
  const ids = facts.flatMap((fact) => resendId(fact) ?? []);
  if (ids.length === 0) return facts;
  const sql = 'INSERT INTO scheduler.resends SELECT unnest($1::text[]) ON CONFLICT DO NOTHING RETURNING id';
  const fresh = new Set((await select<{ id: string }>(db, sql, [ids])).map(({ id }) => id));
  return facts.filter((fact) => {
    const id = resendId(fact);
    return id === undefined || fresh.has(id);
  });
}

/** Long after their `Idempotency-Key` has expired. */
export async function forgetResends(db: EntityManager): Promise<void> {
  await db.query(
    `DELETE FROM scheduler.resends
     WHERE id IN (SELECT id FROM scheduler.resends WHERE taken_at < now() - interval '24 h' FOR UPDATE SKIP LOCKED)`,
  );
}

function resendId(fact: SchedulerFact): string | undefined {
  return fact.kind === 'redelivery_requested' && fact.resend ? fact.replayId : undefined;
}
