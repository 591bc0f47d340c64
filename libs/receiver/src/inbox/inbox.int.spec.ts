import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { eventually, newTestInstall } from '@godwit/testing';
import pg from 'pg';
import { Inbox } from '../index.ts';

const QUICK = { pollMs: 20, retryWaitsMs: [1, 1] };
let database, db, inboxes, errors, inbox;

beforeAll(async () => {
  database = (await newTestInstall()).GODWIT_DATABASE_URL;
  db = new pg.Pool({ connectionString: database, application_name: 'test' });
});
beforeEach(async () => {
  await db.query('DROP SCHEMA public CASCADE; CREATE SCHEMA public; CREATE TABLE effects (id text)');
  [inboxes, errors] = [[], []];
  [inbox] = await Promise.all([open(), open(), open()]);
});
afterEach(() => Promise.all(inboxes.map((each) => each.close())));
afterAll(() => db.end());

async function open() {
  const opened = await Inbox.open({ database, onError: (error) => errors.push(error) });
  inboxes.push(opened);
  return opened;
}

const bodyOf = (id) => Buffer.from(JSON.stringify({ type: 'a.b', data: { of: id } }));
const store = (ids, into = inbox) => Promise.all(ids.map((id) => into.store(id, bodyOf(id))));
const apply = ({ data }, { transaction }) => transaction.query('INSERT INTO effects VALUES ($1)', [data.of]);
const idsIn = async (table) => (await db.query(`SELECT id FROM ${table}`)).rows.map(({ id }) => id).toSorted();
const settlesWith = (effects, left = []) =>
  eventually(async () => {
    expect(await idsIn('webhook_inbox_events')).toEqual(left);
    expect((await inbox.listSetAside()).map(({ id }) => id)).toEqual(left);
    expect(await idsIn('effects')).toEqual(effects.toSorted());
  });

it('K2, K3: repeats at several inboxes, with a worker each, have their effect once', async () => {
  const ids = Array.from({ length: 200 }, (_, n) => `event "${n}", {\\}`);
  for (const each of inboxes) each.work(apply, { ...QUICK, concurrency: 3 });
  await Promise.all(inboxes.map((each, n) => store(n % 2 ? ids : [...ids.toReversed(), ...ids], each)));
  await settlesWith(ids);
  await store(ids);
  await settlesWith(ids);
  expect(errors).toEqual([]);
});

it('waits longer before each try, and keeps nothing of the failed ones', async () => {
  const times = [];
  const failTwice = async (event, context) => {
    await apply(event, context);
    times.push(performance.now());
    if (context.tryNumber < 3) throw new Error('not yet');
  };
  inbox.work(failTwice, { pollMs: 20, retryWaitsMs: [100, 300] });
  await store(['a']);
  await settlesWith(['a']);
  expect(times[1] - times[0]).toBeGreaterThanOrEqual(100);
  expect(times[2] - times[1]).toBeGreaterThanOrEqual(300);
});

it.each([
  ['throws', () => Promise.reject(new Error('a\0b')), 'Error: a\\0b'],
  ['hides a failed statement', (transaction) => transaction.query('SELECT 1 / 0').catch(() => 0), 'rolled back'],
  ['hangs', () => new Promise(() => undefined), 'took more than 1000 ms'],
  ['hangs in the database', (transaction) => transaction.query('SELECT pg_sleep(80)'), 'took more than 1000 ms'],
])('an event whose handler %s is set aside, blocks no other, and can be retried', async (_, misbehave, reason) => {
  const handler = async (event, context) => {
    await apply(event, context);
    if (event.id === 'bad') await misbehave(context.transaction);
  };
  const worker = inbox.work(handler, { pollMs: 20, retryWaitsMs: [1], timeoutMs: 1000, concurrency: 1 });
  await store(['bad', 'x', 'y']);
  await settlesWith(['x', 'y'], ['bad']);
  expect(await inbox.listSetAside()).toMatchObject([
    { id: 'bad', type: 'a.b', data: { of: 'bad' }, tries: 2, lastError: expect.stringContaining(reason) },
  ]);

  await worker.stop();
  inbox.work(apply, QUICK);
  expect([await inbox.retry('bad'), await inbox.retry('x')]).toEqual([true, false]);
  await settlesWith(['bad', 'x', 'y']);
});

it('an event that kills the process uses up its own tries, and not those of the events beside it', async () => {
  const program = `
    import { Inbox } from ${JSON.stringify(new URL('../../dist/index.js', import.meta.url))};
    let isDoomed = false;
    const inbox = await Inbox.open({ database: process.env.DATABASE });
    inbox.work(async ({ id }, { transaction, tryNumber }) => {
      if (id === 'killer') isDoomed = true;
      await transaction.query('INSERT INTO effects VALUES ($1)', [id]);
      if (id === 'killer') process.kill(process.pid, 'SIGKILL');
      if (isDoomed || tryNumber === 1) await new Promise(() => {});
    }, ${JSON.stringify(QUICK)});`;
  await store(['a', 'killer', 'b']);
  const options = { env: { DATABASE: database }, timeout: 60_000 };
  for (let deaths = 0; deaths < 3; deaths++) {
    const child = spawn(process.execPath, ['--input-type=module', '-e', program], options);
    expect(await once(child, 'exit')).toEqual([null, 'SIGKILL']);
  }
  inbox.work(apply, QUICK);
  await settlesWith(['a', 'b'], ['killer']);
  expect(await inbox.listSetAside()).toMatchObject([{ tries: 3, lastError: expect.stringContaining('process ended') }]);
});

it('a running handler holds up no repeat, no start and no other event, and close waits for it', async () => {
  const [started, released] = [Promise.withResolvers(), Promise.withResolvers()];
  inbox.work(async (event, context) => {
    if (event.id === 'slow') await (started.resolve(context.transaction), released.promise);
    await apply(event, context);
  }, QUICK);
  await store(['slow']);
  const transaction = await started.promise;
  await store(['slow', 'other'], await open());
  await eventually(async () => expect(await idsIn('effects')).toEqual(['other']));

  const closed = inbox.close();
  released.resolve();
  await closed;
  expect(await idsIn('effects')).toEqual(['other', 'slow']);
  await expect(transaction.query('SELECT 1')).rejects.toThrow('has ended');
});

it('carries on after losing every connection, in the middle of a handler too', async () => {
  const cut = `SELECT pg_terminate_backend(pid, 10000) FROM pg_stat_activity
               WHERE datname = current_database() AND usename = user AND application_name <> 'test'`;
  inbox.work(async (event, context) => {
    await apply(event, context);
    if (event.id === 'a' && context.tryNumber === 1) await db.query(cut);
  }, QUICK);
  await store(['a']);
  await settlesWith(['a']);
  await eventually(() => store(['b']));
  await settlesWith(['a', 'b']);
});

it('prunes an id 30 days after it was last seen, and never that of an unfinished event', async () => {
  const worker = inbox.work((event, context) => (event.id === 'bad' ? JSON.parse('{') : apply(event, context)), QUICK);
  await store(['bad', 'old', 'recent', 'replayed']);
  await settlesWith(['old', 'recent', 'replayed'], ['bad']);
  await worker.stop();
  await db.query(`UPDATE webhook_inbox_ids
                  SET last_seen_at = now() - interval '1 day' * CASE id WHEN 'recent' THEN 29 ELSE 31 END`);
  await store(['replayed']);

  inbox.work(apply, QUICK);
  await eventually(async () => expect(await idsIn('webhook_inbox_ids')).toEqual(['bad', 'recent', 'replayed']));
});

it('lists what is set aside by pages, and discards it', async () => {
  inbox.work(() => JSON.parse('{'), { ...QUICK, retryWaitsMs: [] });
  await store(['c', 'a', 'b']);
  await settlesWith([], ['a', 'b', 'c']);
  expect(await inbox.listSetAside({ after: 'a', limit: 1 })).toMatchObject([{ id: 'b' }]);
  expect([await inbox.discard('b'), await inbox.discard('b')]).toEqual([true, false]);
  await store(['b']);
  await settlesWith([], ['a', 'c']);
});

it('K1: a store waits for the disk even where the default is not to', async () => {
  await db.query(`
    CREATE FUNCTION note() RETURNS trigger LANGUAGE plpgsql AS
      $$ BEGIN INSERT INTO effects VALUES (current_setting('synchronous_commit')); RETURN NULL; END $$;
    CREATE CONSTRAINT TRIGGER note AFTER INSERT ON webhook_inbox_events INITIALLY DEFERRED
      FOR EACH ROW EXECUTE FUNCTION note()`);
  const hasty = await Inbox.open({ database: { connectionString: database, options: '-c synchronous_commit=off' } });
  inboxes.push(hasty);
  await store(['a'], hasty);
  expect(await idsIn('effects')).toEqual(['on']);
});
