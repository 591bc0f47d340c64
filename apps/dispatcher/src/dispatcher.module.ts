import { KafkaModule } from '@godwit/kafka';
import { SecretBox } from '@godwit/runtime';
import { Module } from '@nestjs/common';
import { Courier } from './courier.ts';
import { EndpointDirectory } from './endpoint-directory.ts';
import { Lanes } from './lanes/lanes.ts';
import { Outcomes } from './outcomes.ts';
import { Partitions } from './partitions/partitions.ts';
import { WorkConsumer } from './work.consumer.ts';

@Module({
  imports: [KafkaModule],
  controllers: [WorkConsumer],
  providers: [Courier, EndpointDirectory, Lanes, Outcomes, Partitions, SecretBox],
})
export class DispatcherModule {}
