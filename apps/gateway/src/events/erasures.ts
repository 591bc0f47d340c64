import { epochMs, select } from '@godwit/postgres';
import type { EntityManager } from 'typeorm';

/**
 * Frees the event ids of an organization that is being deleted, and answers the time of the deletion. That time is
 * kept for the retention period, so that its events are hidden at once, however far behind the log is.
 */
export async function eraseEvents(
  transaction: EntityManager,
  organizationId: string,
  retentionMs: number,
): Promise<number> {
  // Locked in key order, as publishing does.
  await transaction.query(
    `DELETE FROM gateway.event_claims WHERE (organization_id, event_id) IN (
       SELECT organization_id, event_id FROM gateway.event_claims WHERE organization_id = $1 ORDER BY event_id FOR UPDATE)`,
    [organizationId],
  );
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
