import { KafkaModule } from '@godwit/kafka';
import { DatabaseModule, StoredOffsets } from '@godwit/postgres';
import { Module } from '@nestjs/common';
import { AttemptsConsumer } from './attempts.consumer.ts';
import { Checkpointer } from './checkpointer.ts';
import { HealthPartitions } from './health-partitions.ts';
import { HealthController } from './health.controller.ts';
import { CreateHealth1798848000000 } from './migrations/create-health.ts';

export const schema = { name: 'health', entities: [], migrations: [CreateHealth1798848000000] };

@Module({
  imports: [KafkaModule, DatabaseModule.for(schema)],
  controllers: [AttemptsConsumer],
  providers: [Checkpointer, HealthPartitions, StoredOffsets],
})
export class HealthModule {}

@Module({ imports: [DatabaseModule.for(schema)], controllers: [HealthController] })
export class HealthAnswersModule {}
