import { execFile, spawn } from 'node:child_process';
import { once } from 'node:events';
import { fileURLToPath } from 'node:url';
import { promisify } from 'node:util';
import { eventually, newTestInstall, startReceiver, TestGodwit } from '@godwit/testing';
import pg from 'pg';
import { payOrder } from './pay-order.ts';

const MAIN = fileURLToPath(new URL('../dist/main.js', import.meta.url));
let godwit, receiver, pool, env, relay;

beforeAll(async () => {
  [godwit, receiver] = await Promise.all([TestGodwit.start(), startReceiver()]);
  env = { DATABASE_URL: (await newTestInstall()).GODWIT_DATABASE_URL, GODWIT_URL: godwit.url };
  pool = new pg.Pool({ connectionString: env.DATABASE_URL });
});
afterAll(() => Promise.all([relay?.kill(), godwit.kill(), receiver.close(), pool.end()]));

async function restartRelay(apiKey) {
  if (relay?.kill('SIGKILL')) await once(relay, 'exit');
  const options = { env: { ...env, GODWIT_API_KEY: apiKey }, timeout: 90_000 };
  relay = spawn(process.execPath, [MAIN, 'relay'], options);
  const printed = [];
  relay.stderr.on('data', (text) => printed.push(text));
  return (text) => eventually(() => expect(printed.join('')).toContain(text));
}

it('D11: each committed order is delivered once, through refusals and a relay that dies after publishing', async () => {
  const org = await godwit.api.newOrganization();
  await org.addEndpoint(receiver.url('/'));
  const pay = (...args) => promisify(execFile)(process.execPath, [MAIN, 'pay', ...args], { env });
  await pay(org.id, 'a', '1.10');
  await expect(pay(org.id, 'a', '2.20')).rejects.toThrow('duplicate key');
  await payOrder(pool, 'not an organization id', 'refused', '1');
  for (const id of ['b', 'c']) await payOrder(pool, org.id, id, '3');

  const withWrongKey = await restartRelay('gw_wrong');
  await withWrongKey('Godwit answered 401');

  // The relay can now publish, but not note that it has.
  await pool.query(`
    CREATE FUNCTION refuse() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN RAISE 'no deleting'; END $$;
    CREATE TRIGGER refuse BEFORE DELETE ON outbox EXECUTE FUNCTION refuse()`);
  const unableToDelete = await restartRelay(godwit.settings.GODWIT_ADMIN_KEY);
  await unableToDelete('no deleting');
  await restartRelay(godwit.settings.GODWIT_ADMIN_KEY);
  await pool.query('DROP TRIGGER refuse ON outbox');
  await payOrder(pool, org.id, 'd', '4');

  await eventually(async () =>
    expect((await pool.query('SELECT event, refusal FROM outbox')).rows).toEqual([
      { event: expect.stringContaining('"refused"'), refusal: expect.stringContaining('organization_id') },
    ]),
  );
  const delivered = () => receiver.requestsTo('/').map(({ body }) => Object.values(JSON.parse(body).data).join(' '));
  await eventually(() => expect(delivered().toSorted()).toEqual(['a 1.10', 'b 3', 'c 3', 'd 4']));
});
