import { KafkaModule } from '@godwit/kafka';
import { DatabaseModule, StoredOffsets } from '@godwit/postgres';
import { Asker } from '@godwit/runtime';
import { Module } from '@nestjs/common';
import { AttemptsConsumer } from './attempts.consumer.ts';
import { Eraser } from './eraser.ts';
import { CreateReplays1798848000000 } from './migrations/create-replays.ts';
import { ProgressStore } from './progress.store.ts';
import { ReplayController } from './replay.controller.ts';
import { Replayer } from './replayer.ts';
import { RequestStore } from './request.store.ts';
import { Runner } from './runner.ts';

const schema = { name: 'replay', entities: [], migrations: [CreateReplays1798848000000] };

@Module({
  imports: [KafkaModule, DatabaseModule.for(schema)],
  controllers: [AttemptsConsumer],
  providers: [Asker, Eraser, ProgressStore, Replayer, Runner, StoredOffsets],
})
export class ReplayModule {}

/** Any replica answers for any organization, whoever owns its partition. */
@Module({
  imports: [KafkaModule, DatabaseModule.for(schema)],
  controllers: [ReplayController],
  providers: [RequestStore],
})
export class ReplayAnswersModule {}
