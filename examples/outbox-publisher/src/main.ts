// A shop that publishes `order.paid` through an outbox. Settings: DATABASE_URL, GODWIT_URL and GODWIT_API_KEY.
import { setTimeout as sleep } from 'node:timers/promises';
import pg from 'pg';
import { OUTBOX_TABLE } from './outbox.ts';
import { ORDERS_TABLE, payOrder } from './pay-order.ts';
import { relayOnce, type Godwit } from './relay.ts';

const POLL_MS = 500;

const { DATABASE_URL, GODWIT_URL = 'http://127.0.0.1:7400', GODWIT_API_KEY } = process.env;
const [command, organizationId, orderId, amount] = process.argv.slice(2);
const pool = new pg.Pool({ connectionString: DATABASE_URL });
// A lost connection fails the statement that needs it. Unheard, it would also end the process.
pool.on('error', () => undefined).on('connect', (client) => client.on('error', () => undefined));

try {
  if (!DATABASE_URL) throw new Error('Set DATABASE_URL to a PostgreSQL database.');
  await pool.query(`SELECT pg_advisory_xact_lock(hashtext('shop tables')); ${ORDERS_TABLE}; ${OUTBOX_TABLE}`);
  if (command === 'pay' && organizationId && orderId && amount) await payOrder(pool, organizationId, orderId, amount);
  else if (command === 'relay' && GODWIT_API_KEY) await relay({ url: GODWIT_URL, apiKey: GODWIT_API_KEY });
  else throw new Error('Give "pay ORGANIZATION ORDER AMOUNT", or set GODWIT_API_KEY and give "relay".');
} catch (error) {
  console.error(String(error));
  process.exitCode = 1;
}
await pool.end();

/** Needs no clean shutdown: it may be killed at any moment. */
async function relay(godwit: Godwit): Promise<never> {
  for (;;) {
    const relayed = await relayOnce(pool, godwit).catch((error: unknown) => {
      console.error(`The relay will try again. ${String(error)}`);
      return 0;
    });
    if (relayed === 0) await sleep(POLL_MS);
  }
}
