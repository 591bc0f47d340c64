import { consuming, inboxTopic } from '@godwit/kafka';
import type { INestApplication } from '@nestjs/common';
import { INBOX_GROUP, InboxPositions } from './inbox-positions.ts';

/** Reads the inbox as a further transport of `app`, which also closes it. */
export async function startInbox(app: INestApplication): Promise<void> {
  const inbox = consuming({ group: INBOX_GROUP, topics: [inboxTopic], owner: InboxPositions, optional: true });
  await app.connectMicroservice(inbox).listen();
}
