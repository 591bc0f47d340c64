import { topics } from '@godwit/contracts';
import { readToEnd, type Cluster } from '@godwit/kafka';
import { isHealthFact, type HealthPolicy } from '@godwit/policy';
import type { DataSource } from 'typeorm';
import { applyFact, type HealthRow } from './health-row.ts';
import { saveRows } from './health.store.ts';

/**
 * Rule H7: replaces what is stored for `partitions` with each endpoint's latest checkpoint and the attempts after it.
 * A notice is always checkpointed before it is sent, so those that this decides have not been sent.
 */
export async function restorePartitions(
  policy: HealthPolicy,
  cluster: Cluster,
  dataSource: DataSource,
  partitions: number[],
  signal: AbortSignal,
): Promise<Restored> {
  const next = new Map(partitions.map((partition) => [partition, 0]));
  const rows = new Map<string, HealthRow>();
  await readToEnd(cluster, topics.health, next, signal, ({ kind, ...checkpoint }, partition) => {
    rows.set(checkpoint.endpointId, { ...checkpoint, partition, notices: [], ...DUE_AT_ONCE });
  });
  const checkpointOffsets = new Map([...rows].map(([endpointId, row]) => [endpointId, row.attemptsOffset]));

  let facts = 0;
  const catchUp = async () => {
    const ends = await readToEnd(cluster, topics.attempts, next, signal, (fact, partition, offset) => {
      next.set(partition, offset + 1);
      if (!isHealthFact(fact)) return;
      facts++;
      if (offset <= (checkpointOffsets.get(fact.endpointId) ?? -1)) return;
      const row = applyFact(policy, rows.get(fact.endpointId), fact, partition, offset);
      if (row) rows.set(fact.endpointId, { ...row, ...DUE_AT_ONCE });
    });
    for (const [partition, offset] of next) next.set(partition, Math.max(offset, ends[partition] ?? 0));
  };

  await catchUp();
  await dataSource.transaction(async (transaction) => {
    // A running service goes on from where it is, so it is held here until the new rows have got at least as far.
    await transaction.query('LOCK TABLE health.offsets, health.endpoints');
    await catchUp();
    await transaction.query('DELETE FROM health.endpoints WHERE partition = ANY ($1)', [partitions]);
    await saveRows(transaction, [...rows.values()]);
    await transaction.query(
      `INSERT INTO health.offsets SELECT $1, * FROM unnest($2::int[], $3::bigint[])
       ON CONFLICT (topic, partition) DO UPDATE SET next = excluded.next, saved_at = DEFAULT`,
      [topics.attempts.name, [...next.keys()], [...next.values()]],
    );
  });
  return { endpoints: rows.size, facts };
}

export interface Restored {
  endpoints: number;
  /** How many attempts, tests and changes Kafka still held. */
  facts: number;
}

/** Checkpointing every row again also repairs the gateway's copy of the statuses. */
const DUE_AT_ONCE = { checkpointStatus: null, checkpointAt: 0, dueAt: 0 };
