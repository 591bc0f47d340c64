import { epochMs, insertNew, select } from '@godwit/postgres';
import type { EntityManager } from 'typeorm';
import type { LogFact } from './delivery-state.ts';

export interface Deletions {
  hasEndpoint(endpointId: string): boolean;
  /** Whether the fact belongs to a deleted organization, rather than to a new one with the same id. */
  erases(fact: LogFact): boolean;
}

/** Stores the deletions among `facts`, for the housekeeper to act on, and answers all that bear on those facts. */
export async function noteDeletions(transaction: EntityManager, facts: LogFact[]): Promise<Deletions> {
  await insertNew(
    transaction,
    'ledger.deleted_endpoints',
    facts.filter((fact) => fact.kind === 'endpoint_deleted'),
    {
      id: ['text', (fact) => fact.endpointId],
      organization_id: ['text', (fact) => fact.organizationId],
      at: ['timestamptz', (fact) => fact.at],
    },
  );
  // Both topics tell of it, and each may have written rows until then, so each makes the housekeeper look again.
  for (const { organizationId, at } of facts.filter((fact) => fact.kind === 'organization_deleted')) {
    await transaction.query(
      `INSERT INTO ledger.deleted_organizations AS known VALUES ($1, $2, false)
       ON CONFLICT (id) DO UPDATE SET at = greatest(known.at, $2), tidy = false`,
      [organizationId, new Date(at)],
    );
    await transaction.query(
      'UPDATE ledger.deleted_endpoints SET erased = true, tidy = false WHERE organization_id = $1 AND at <= $2',
      [organizationId, new Date(at)],
    );
  }

  const endpointIds = new Set<string>();
  for (const fact of facts) {
    if ('endpointId' in fact) endpointIds.add(fact.endpointId);
    else if ('endpointIds' in fact) for (const id of fact.endpointIds) endpointIds.add(id);
  }
  const rows = await select<{ id: string; at: number | null; erased: boolean }>(
    transaction,
    `SELECT id, ${epochMs('at')} AS at, true AS erased FROM ledger.deleted_organizations WHERE id = ANY ($1)
     UNION ALL SELECT id, NULL, erased FROM ledger.deleted_endpoints WHERE id = ANY ($2)`,
    [[...new Set(facts.map((fact) => fact.organizationId))], [...endpointIds]],
  );
  const erasedAt = new Map(rows.filter(({ at }) => at !== null).map(({ id, at }) => [id, at]));
  const endpoints = new Map(rows.filter(({ at }) => at === null).map(({ id, erased }) => [id, erased]));
  return {
    hasEndpoint: (endpointId) => endpoints.has(endpointId),
    // An attempt that was under way ends after the deletion, but an endpoint's id is never used again.
    erases: (fact) =>
      'endpointId' in fact
        ? endpoints.get(fact.endpointId) === true
        : 'acceptedAt' in fact && fact.acceptedAt <= (erasedAt.get(fact.organizationId) ?? 0),
  };
}
