import { topics, type Topic } from '@godwit/contracts';
import { Consumes, type Batch } from '@godwit/kafka';
import type { SchedulerFact } from '@godwit/policy';
import { StoredOffsets } from '@godwit/postgres';
import { Controller } from '@nestjs/common';
import { applyBatch } from './apply-changes.ts';
import { Releaser } from './releaser.ts';

/** Keeps the table of waiting deliveries in step with their outcomes. First attempts that succeed cost it no SQL. */
@Controller()
export class SchedulerConsumer {
  constructor(
    private readonly offsets: StoredOffsets,
    private readonly releaser: Releaser,
  ) {}

  @Consumes(topics.attempts)
  async attempts(batch: Batch<typeof topics.attempts>): Promise<void> {
    await this.apply(batch);
    this.releaser.noteApplied(batch.partition, batch.nextOffset);
  }

  @Consumes(topics.replays)
  replays(batch: Batch<typeof topics.replays>): Promise<void> {
    return this.apply(batch);
  }

  private async apply(batch: Batch<Topic<SchedulerFact>>): Promise<void> {
    const { wakes } = await applyBatch(this.offsets, batch);
    if (wakes.size > 0) this.releaser.wake(batch.partition, wakes);
  }
}
