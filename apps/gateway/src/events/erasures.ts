import { epochMs, select } from '@godwit/postgres';
import type { EntityManager } from 'typeorm';

/**
 * Frees the event ids of an organization that is being deleted, and answers the time of the deletion. That time is
 * kept for the retention period, so that its events are hidden at once, however far behind the log is.
 * Its claims may be millions, so this only makes them void, and the `ClaimStore` removes them later.
 */
export async function eraseEvents(
  transaction: EntityManager,
  organizationId: string,
  retentionMs: number,
): Promise<number> {
  const at = Date.now();
  await transaction.query('DELETE FROM gateway.erasures WHERE organization_id = $1 OR at < $2', [
    organizationId,
    new Date(at - retentionMs),
  ]);
  await transaction.query('INSERT INTO gateway.erasures VALUES ($1, $2)', [organizationId, new Date(at)]);
  return at;
}

/** 0 if there was none. */
export async function lastErasure(db: EntityManager, organizationId: string): Promise<number> {
  const [erasure] = await select<{ at: number }>(
    db,
    `SELECT ${epochMs('at')} AS at FROM gateway.erasures WHERE organization_id = $1`,
    [organizationId],
  );
  return erasure?.at ?? 0;
}
