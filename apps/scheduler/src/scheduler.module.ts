import { KafkaModule } from '@godwit/kafka';
import { DatabaseModule, StoredOffsets } from '@godwit/postgres';
import { Module } from '@nestjs/common';
import { Expirer } from './expirer.ts';
import { CreateDeliveries1798848000000 } from './migrations/create-deliveries.ts';
import { Releaser } from './releaser.ts';
import { SchedulerConsumer } from './scheduler.consumer.ts';
import { WaitingStore } from './waiting.store.ts';

@Module({
  imports: [
    KafkaModule,
    DatabaseModule.for({ name: 'scheduler', entities: [], migrations: [CreateDeliveries1798848000000] }),
  ],
  controllers: [SchedulerConsumer],
  providers: [Expirer, Releaser, StoredOffsets, WaitingStore],
})
export class SchedulerModule {}
