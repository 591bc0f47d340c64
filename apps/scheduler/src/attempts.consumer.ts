import { topics } from '@godwit/contracts';
import { Consumes, type Batch } from '@godwit/kafka';
import { StoredOffsets } from '@godwit/postgres';
import { Controller } from '@nestjs/common';
import { Payload } from '@nestjs/microservices';
import { changesOf, isEmpty } from './changes.ts';
import { Releaser } from './releaser.ts';
import { WaitingStore } from './waiting.store.ts';

/** Keeps the table of waiting deliveries in step with their outcomes. First attempts that succeed cost it no SQL. */
@Controller()
export class AttemptsConsumer {
  constructor(
    private readonly offsets: StoredOffsets,
    private readonly store: WaitingStore,
    private readonly releaser: Releaser,
  ) {}

  @Consumes(topics.attempts)
  async attempts(@Payload() batch: Batch<typeof topics.attempts>): Promise<void> {
    const changes = changesOf(batch.records.flatMap(({ facts }) => facts));
    if (isEmpty(changes)) {
      await this.offsets.pass(batch);
    } else {
      await this.offsets.apply(batch, (transaction, records) => {
        const unseen =
          records.length === batch.records.length ? changes : changesOf(records.flatMap(({ facts }) => facts));
        return this.store.apply(transaction, batch.partition, unseen);
      });
    }
    this.releaser.applied(batch.partition, batch.nextOffset, changes.wakes);
  }
}
