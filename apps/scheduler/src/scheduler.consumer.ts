import { topics, type Topic } from '@godwit/contracts';
import { Consumes, type Batch } from '@godwit/kafka';
import type { SchedulerFact } from '@godwit/policy';
import { StoredOffsets } from '@godwit/postgres';
import { Controller } from '@nestjs/common';
import { applyBatch } from './apply-changes.ts';
import { Expirer } from './expirer.ts';
import { Releaser } from './releaser.ts';

/** Keeps the table of waiting deliveries in step with their outcomes. First attempts that succeed cost it no SQL. */
@Controller()
export class SchedulerConsumer {
  constructor(
    private readonly offsets: StoredOffsets,
    private readonly releaser: Releaser,
    private readonly expirer: Expirer,
  ) {}

  @Consumes(topics.attempts)
  async attempts(batch: Batch<typeof topics.attempts>): Promise<void> {
    await this.apply(batch);
    this.releaser.noteApplied(batch.partition, batch.nextOffset);
  }

  @Consumes(topics.replays)
  async replays(batch: Batch<typeof topics.replays>): Promise<void> {
    await this.apply(batch);
    // A crash here loses nothing: the replay service says it again.
    for (const fact of batch.records.flatMap(({ facts }) => facts)) {
      if (fact.kind === 'replay_stopped') await this.expirer.endReplay(fact.endpointId, fact.replayId);
    }
  }

  private async apply(batch: Batch<Topic<SchedulerFact>>): Promise<void> {
    const { wakes } = await applyBatch(this.offsets, batch);
    if (wakes.size > 0) this.releaser.wake(batch.partition, wakes);
  }
}
