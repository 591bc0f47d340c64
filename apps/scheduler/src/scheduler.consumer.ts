import { topics, type Topic } from '@godwit/contracts';
import { Consumes, type Batch } from '@godwit/kafka';
import { changesOf, isEmpty, type SchedulerFact } from '@godwit/policy';
import { StoredOffsets } from '@godwit/postgres';
import { Controller } from '@nestjs/common';
import { applyChanges } from './apply-changes.ts';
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
    const changesIn = (records: typeof batch.records) => changesOf(records.flatMap(({ facts }) => facts));
    const changes = changesIn(batch.records);
    if (isEmpty(changes)) return this.offsets.pass(batch);
    await this.offsets.apply(batch, (transaction, records) =>
      applyChanges(transaction, batch.partition, changesIn(records)),
    );
    this.releaser.wake(batch.partition, changes.wakes);
  }
}
