import { topics } from '@godwit/contracts';
import { Consumes, type Batch, type PartitionOwner, type Position } from '@godwit/kafka';
import { StoredOffsets } from '@godwit/postgres';
import { Controller, Injectable, type OnModuleInit } from '@nestjs/common';
import { DataSource } from 'typeorm';
import { NoticeSender } from './notice-sender.ts';
import { noteEmailOn, queueNotices } from './notice.store.ts';

/** Queues the notices that health has decided. It never waits for the mail server. */
@Controller()
export class NoticesConsumer implements OnModuleInit {
  constructor(
    private readonly dataSource: DataSource,
    private readonly offsets: StoredOffsets,
    private readonly sender: NoticeSender,
  ) {}

  onModuleInit(): Promise<void> {
    return noteEmailOn(this.dataSource.manager);
  }

  @Consumes(topics.health)
  async health(batch: Batch<typeof topics.health>): Promise<void> {
    const withNotices = (records: typeof batch.records) =>
      records.flatMap(({ facts }) => facts.filter(({ notices }) => notices.length > 0));
    if (withNotices(batch.records).length === 0) return this.offsets.pass(batch);
    await this.offsets.apply(batch, (transaction, records) => queueNotices(transaction, withNotices(records)));
    this.sender.wake();
  }
}

@Injectable()
export class NoticeOffsets implements PartitionOwner {
  constructor(private readonly offsets: StoredOffsets) {}

  assign(partitions: number[]): Promise<Position[]> {
    return this.offsets.positions(topics.health, partitions);
  }
}
