import { topics } from '@godwit/contracts';
import { Consumes, type Batch } from '@godwit/kafka';
import { isHealthFact } from '@godwit/policy';
import { StoredOffsets } from '@godwit/postgres';
import { SETTINGS, type Settings } from '@godwit/runtime';
import { Controller, Inject } from '@nestjs/common';
import { DataSource } from 'typeorm';
import { Checkpointer } from './checkpointer.ts';
import { applyFact, checkpointDueAt, type HealthRow } from './health-row.ts';
import { isAnyDegraded, lockRows, saveRows } from './health.store.ts';

/** Folds `attempts` into the stored health. It keeps nothing in memory, so a rebuild can replace the tables under it. */
@Controller()
export class AttemptsConsumer {
  constructor(
    @Inject(SETTINGS) private readonly settings: Settings,
    private readonly dataSource: DataSource,
    private readonly offsets: StoredOffsets,
    private readonly checkpointer: Checkpointer,
  ) {}

  @Consumes(topics.attempts)
  async attempts(batch: Batch<typeof topics.attempts>): Promise<void> {
    const all = batch.records.flatMap(({ facts }) => facts.filter(isHealthFact));
    const endpointIds = [...new Set(all.map(({ endpointId }) => endpointId))];
    const matters =
      all.some(({ kind }) => kind !== 'attempt_succeeded') ||
      (all.length > 0 && (await isAnyDegraded(this.dataSource.manager, endpointIds)));
    if (!matters) return this.offsets.pass(batch);

    const changed = new Map<string, HealthRow>();
    await this.offsets.apply(batch, async (transaction, records) => {
      const stored = new Map((await lockRows(transaction, endpointIds)).map((row) => [row.endpointId, row]));
      for (const { facts, offset } of records) {
        for (const fact of facts.filter(isHealthFact)) {
          const row = changed.get(fact.endpointId) ?? stored.get(fact.endpointId);
          const next = applyFact(this.settings, row, fact, batch.partition, offset);
          if (next) changed.set(fact.endpointId, next);
        }
      }
      for (const row of changed.values()) row.dueAt = checkpointDueAt(this.settings, row, Date.now());
      await saveRows(transaction, [...changed.values()]);
    });
    if ([...changed.values()].some(({ dueAt }) => dueAt !== null && dueAt <= Date.now())) this.checkpointer.wake();
  }
}
