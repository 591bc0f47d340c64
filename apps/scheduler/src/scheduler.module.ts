import { KafkaModule } from '@godwit/kafka';
import { DatabaseModule, StoredOffsets } from '@godwit/postgres';
import { Module } from '@nestjs/common';
import { BacklogController } from './backlog.controller.ts';
import { BacklogQueries } from './backlog.queries.ts';
import { Expirer } from './expirer.ts';
import { CreateDeliveries1798848000000 } from './migrations/create-deliveries.ts';
import { CreateResends1798898400000 } from './migrations/create-resends.ts';
import { Releaser } from './releaser.ts';
import { SchedulerConsumer } from './scheduler.consumer.ts';
import { WaitingStore } from './waiting.store.ts';

const schema = {
  name: 'scheduler',
  entities: [],
  migrations: [CreateDeliveries1798848000000, CreateResends1798898400000],
};

@Module({
  imports: [KafkaModule, DatabaseModule.for(schema)],
  controllers: [SchedulerConsumer],
  providers: [Expirer, Releaser, StoredOffsets, WaitingStore],
})
export class SchedulerModule {}

/** With connections of its own, so that questions cannot hold up deliveries. */
@Module({ imports: [DatabaseModule.for(schema)], controllers: [BacklogController], providers: [BacklogQueries] })
export class SchedulerAnswersModule {}
