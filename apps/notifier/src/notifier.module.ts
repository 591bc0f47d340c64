import { KafkaModule } from '@godwit/kafka';
import { DatabaseModule, StoredOffsets } from '@godwit/postgres';
import { Asker } from '@godwit/runtime';
import { Module } from '@nestjs/common';
import { Mailer } from './mailer.ts';
import { AddEmailGap1798898400000 } from './migrations/add-email-gap.ts';
import { CreateNotices1798848000000 } from './migrations/create-notices.ts';
import { NoticeSender } from './notice-sender.ts';
import { NoticeOffsets, NoticesConsumer } from './notices.consumer.ts';

export const schema = {
  name: 'notifier',
  entities: [],
  migrations: [CreateNotices1798848000000, AddEmailGap1798898400000],
};

@Module({
  imports: [KafkaModule, DatabaseModule.for(schema)],
  controllers: [NoticesConsumer],
  providers: [Asker, Mailer, NoticeOffsets, NoticeSender, StoredOffsets],
})
export class NotifierModule {}
