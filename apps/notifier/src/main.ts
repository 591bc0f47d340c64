import { topics } from '@godwit/contracts';
import { startConsuming } from '@godwit/kafka';
import { openDatabase } from '@godwit/postgres';
import { log, StartupError, type StartService } from '@godwit/runtime';
import { noteEmailOff } from './notice.store.ts';
import { NoticeOffsets } from './notices.consumer.ts';
import { NotifierModule, schema } from './notifier.module.ts';

export const start: StartService = async (context) => {
  const { smtp, mailFrom, publicUrl } = context.settings;
  if (!smtp) {
    const dataSource = await openDatabase(context.settings, schema);
    await dataSource.transaction(noteEmailOff).finally(() => dataSource.destroy());
    log.info('Email is off: set GODWIT_SMTP_URL and GODWIT_MAIL_FROM to tell owners when an endpoint fails');
    return { close: () => Promise.resolve() };
  }
  if (!mailFrom) throw new StartupError('GODWIT_MAIL_FROM is not set: with GODWIT_SMTP_URL, set it to the sender.');
  if (!publicUrl) log.info('Emails have no link to the dashboard: set GODWIT_PUBLIC_URL to add one');
  return startConsuming(NotifierModule, context, { group: 'notifier', topics: [topics.health], owner: NoticeOffsets });
};
