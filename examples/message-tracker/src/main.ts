// Tracks the status of emails and the cost of SMS. Settings: DATABASE_URL, WEBHOOK_SECRET and PORT.
import { once } from 'node:events';
import { createServer } from 'node:http';
import { Inbox, nodeHandler, Receiver } from '@godwit/receiver';
import pg from 'pg';
import { MESSAGES_TABLE, trackMessage } from './track-message.ts';

const { DATABASE_URL, WEBHOOK_SECRET, PREVIOUS_WEBHOOK_SECRET, HOST = '127.0.0.1', PORT = '9000' } = process.env;
if (!DATABASE_URL || !WEBHOOK_SECRET) {
  console.error("Set DATABASE_URL to a PostgreSQL database, and WEBHOOK_SECRET to the endpoint's secret.");
  process.exit(2);
}

const setup = new pg.Client(DATABASE_URL);
await setup.connect();
await setup.query(MESSAGES_TABLE).finally(() => setup.end());

const inbox = await Inbox.open({ database: DATABASE_URL });
inbox.work((event, { transaction }) => trackMessage(event, transaction));

const receiver = new Receiver({ inbox, secrets: [WEBHOOK_SECRET, PREVIOUS_WEBHOOK_SECRET] });
const server = createServer(nodeHandler(receiver)).listen(Number(PORT), HOST);
await once(server, 'listening');
console.log(`Receiving webhooks at http://${HOST}:${PORT}/`);

await Promise.race([once(process, 'SIGINT'), once(process, 'SIGTERM')]);
await once(server.close(), 'close');
await inbox.close();
