import { KafkaModule } from '@godwit/kafka';
import { DatabaseModule, StoredOffsets } from '@godwit/postgres';
import { Module } from '@nestjs/common';
import { AttemptsConsumer } from './attempts.consumer.ts';
import { CreateDeliveries1798848000000 } from './migrations/create-deliveries.ts';
import { Releaser } from './releaser.ts';
import { WaitingStore } from './waiting.store.ts';

@Module({
  imports: [
    KafkaModule,
    DatabaseModule.for({ name: 'scheduler', entities: [], migrations: [CreateDeliveries1798848000000] }),
  ],
  controllers: [AttemptsConsumer],
  providers: [Releaser, StoredOffsets, WaitingStore],
})
export class SchedulerModule {}
