import { topics, type FactOf } from '@godwit/contracts';
import { Consumes, type Batch } from '@godwit/kafka';
import { StoredOffsets } from '@godwit/postgres';
import { Controller } from '@nestjs/common';
import type { EntityManager } from 'typeorm';
import { Eraser } from './eraser.ts';
import { ProgressStore, type Result } from './progress.store.ts';
import { Runner } from './runner.ts';

type Fact = FactOf<typeof topics.attempts>;
type Records = Batch<typeof topics.attempts>['records'];

/** The outcomes that end a redelivery. A deferred one goes on waiting. */
const results: Partial<Record<Fact['kind'], Result>> = {
  attempt_succeeded: 'delivered',
  attempt_failed: 'failed',
  delivery_missed: 'skipped',
  delivery_cancelled: 'skipped',
  delivery_expired: 'skipped',
};
const changes = new Set<Fact['kind']>([
  'endpoint_paused',
  'endpoint_deleted',
  'organization_deleted',
  'replay_requested',
]);

/** Counts the outcomes of redeliveries, and follows pauses and deletions. Other traffic only moves its offset. */
@Controller()
export class AttemptsConsumer {
  constructor(
    private readonly offsets: StoredOffsets,
    private readonly store: ProgressStore,
    private readonly eraser: Eraser,
    private readonly runner: Runner,
  ) {}

  @Consumes(topics.attempts)
  async attempts(batch: Batch<typeof topics.attempts>): Promise<void> {
    const { partition, records, nextOffset } = batch;
    const relevant = records.flatMap(({ facts }) => facts.filter((fact) => changes.has(fact.kind) || answerIn(fact)));
    if (relevant.length === 0) await this.offsets.pass(batch);
    else {
      await this.offsets.apply(batch, async (transaction, unapplied) => {
        // First, because counting moves the offset that these compare with.
        await this.followChanges(transaction, unapplied);
        await this.countOutcomes(transaction, unapplied, nextOffset);
      });
    }
    this.runner.noteApplied(partition, nextOffset);
    const endpointIds = new Set(relevant.flatMap((fact) => ('endpointId' in fact ? fact.endpointId : [])));
    for (const endpointId of endpointIds) this.runner.wake(endpointId, partition);
  }

  private async followChanges(transaction: EntityManager, records: Records): Promise<void> {
    for (const { facts, offset } of records) {
      for (const fact of facts) {
        if (fact.kind === 'endpoint_paused') await this.store.notePause(transaction, fact.endpointId, offset);
        if (fact.kind === 'endpoint_deleted') await this.eraser.endpoint(transaction, fact.endpointId);
        if (fact.kind === 'organization_deleted')
          await this.eraser.organization(transaction, fact.organizationId, offset);
      }
    }
  }

  private async countOutcomes(transaction: EntityManager, records: Records, nextOffset: number): Promise<void> {
    const answers = records.flatMap(({ facts }) => facts.flatMap((fact) => answerIn(fact) ?? []));
    if (answers.length === 0) return;
    const byReplay = Map.groupBy(answers, ({ replayId }) => replayId);
    for (const replayId of await this.store.lockRunning(transaction, [...byReplay.keys()])) {
      for (const [result, alike] of Map.groupBy(byReplay.get(replayId) ?? [], (answer) => answer.result)) {
        const eventIds = alike.map(({ eventId }) => eventId);
        await this.store.count(transaction, replayId, result, eventIds, nextOffset);
      }
    }
  }
}

function answerIn(fact: Fact): { replayId: string; eventId: string; result: Result } | undefined {
  if (!('replayId' in fact) || !fact.replayId) return undefined;
  const result = results[fact.kind];
  return result && { replayId: fact.replayId, eventId: fact.eventId, result };
}
