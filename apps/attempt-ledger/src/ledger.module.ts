import { KafkaModule } from '@godwit/kafka';
import { DatabaseModule, StoredOffsets } from '@godwit/postgres';
import { Module } from '@nestjs/common';
import { AttemptQueries } from './attempt.queries.ts';
import { EventQueries } from './event.queries.ts';
import { Housekeeper } from './housekeeper.ts';
import { LedgerConsumer, LedgerOffsets } from './ledger.consumer.ts';
import { LedgerController } from './ledger.controller.ts';
import { LedgerStore } from './ledger.store.ts';
import { LogReader } from './log-reader.ts';
import { CreateLog1798848000000 } from './migrations/create-log.ts';
import { ReplayQueries } from './replay.queries.ts';
import { StatsQueries } from './stats.queries.ts';
import { TimePartitions } from './time-partitions.ts';

export const schema = { name: 'ledger', entities: [], migrations: [CreateLog1798848000000] };

@Module({
  imports: [KafkaModule, DatabaseModule.for(schema)],
  controllers: [LedgerConsumer],
  providers: [Housekeeper, LedgerOffsets, LedgerStore, StoredOffsets, TimePartitions],
})
export class LedgerModule {}

/** With connections of its own, so that heavy reading cannot hold up the writing of the log. */
@Module({
  imports: [DatabaseModule.for(schema)],
  controllers: [LedgerController],
  providers: [AttemptQueries, EventQueries, LogReader, ReplayQueries, StatsQueries],
})
export class LedgerAnswersModule {}
