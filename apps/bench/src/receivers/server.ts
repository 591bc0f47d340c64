// One of the receivers that are compared, as a process of its own.
import { createServer, type IncomingMessage, type RequestListener } from 'node:http';
import { Inbox, nodeHandler, Receiver } from '@godwit/receiver';
import pg from 'pg';
import { Webhook } from 'standardwebhooks';
import { LOOPBACK } from '../loopback.ts';

const { DATABASE_URL: database = '', SECRET: secret = '', PORT, RECEIVER, WORKER } = process.env;

const listener = await (RECEIVER === 'kit' ? kit() : plain());
createServer(listener).listen(Number(PORT), LOOPBACK, () => console.log('listening'));

async function kit(): Promise<RequestListener> {
  const inbox = await Inbox.open({ database });
  if (WORKER === 'true') inbox.work(() => undefined);
  return nodeHandler(new Receiver({ inbox, secrets: secret }));
}

/** What a careful person would write by hand: verify, insert, answer. */
async function plain(): Promise<RequestListener> {
  const pool = new pg.Pool({ connectionString: database });
  await pool.query('CREATE TABLE events (id text PRIMARY KEY, body bytea NOT NULL)');
  const webhook = new Webhook(secret);
  const store = async (request: IncomingMessage): Promise<void> => {
    const body = Buffer.concat((await request.toArray()) as Buffer[]);
    webhook.verify(body, request.headers as Record<string, string>, { jsonParse: false });
    await pool.query('INSERT INTO events VALUES ($1, $2) ON CONFLICT DO NOTHING', [
      request.headers['webhook-id'],
      body,
    ]);
  };
  return (request, response) => {
    store(request).then(
      () => response.end(),
      (error: unknown) => Object.assign(response, { statusCode: 500 }).end(String(error)),
    );
  };
}
