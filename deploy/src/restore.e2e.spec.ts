import { execFile } from 'node:child_process';
import { mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { findPostgres } from '@godwit/launcher';
import { allServices, eventually, newTestInstall, startReceiver, TestGodwit } from '@godwit/testing';
import { Webhook } from 'standardwebhooks';

let folder, programs, receiver, godwit, org;

beforeAll(async () => {
  [folder, programs] = await Promise.all([mkdtemp(join(tmpdir(), 'godwit-restore-')), findPostgres()]);
});
afterAll(() => rm(folder, { recursive: true }));
beforeEach(async () => {
  receiver = await startReceiver();
  godwit = await TestGodwit.start({ GODWIT_PARTITIONS: '1', GODWIT_RETRY_SCHEDULE: '1h' });
  org = await godwit.api.newOrganization();
});
afterEach(() => Promise.all([godwit.kill(), receiver.close()]));

const postgres = (program, ...args) => promisify(execFile)(join(programs, program), args);
const idsAt = (path) => receiver.requestsTo(path).map(({ id }) => id);
const logged = (endpoint, count) => eventually(async () => expect(await org.attempts(endpoint)).toHaveLength(count));
const waiting = (count) =>
  eventually(async () => expect(await godwit.sql('SELECT FROM scheduler.deliveries')).toHaveLength(count));
const makeRetriesDue = () => godwit.sql('UPDATE scheduler.deliveries SET due_at = now()');

it('after PostgreSQL is restored from an older backup, catches up from Kafka and repeats no delivery', async () => {
  receiver.answer('/old', 500);
  const moved = await org.addEndpoint(receiver.url('/old'));
  const deleted = await org.addEndpoint(receiver.url('/deleted'));
  const before = await org.publish();
  await Promise.all([waiting(1), logged(deleted, 1)]);
  const backup = join(folder, 'godwit.dump');
  await postgres('pg_dump', '--format=custom', `--file=${backup}`, godwit.settings.GODWIT_DATABASE_URL);

  await org.must('PATCH', `/v1/webhooks/${moved.id}`, { url: receiver.url('/new'), headers: { 'x-team': 'a' } });
  const { secret } = await org.must('POST', `/v1/webhooks/${moved.id}/rotate-secret`, {});
  await org.must('DELETE', `/v1/webhooks/${deleted.id}`);
  await org.must('POST', `/v1/webhooks/${moved.id}/replay`, {});
  await waiting(0);
  const lateOrg = await godwit.api.newOrganization();
  const late = await lateOrg.addEndpoint(receiver.url('/late'));
  const between = await org.publish();
  await logged(moved, 3);
  const { updated_at, ...shown } = await org.must('GET', `/v1/webhooks/${moved.id}`);
  await godwit.stop();

  const { GODWIT_DATABASE_URL } = await newTestInstall();
  await postgres('pg_restore', '--single-transaction', `--dbname=${GODWIT_DATABASE_URL}`, backup);
  godwit.settings.GODWIT_DATABASE_URL = GODWIT_DATABASE_URL;
  await makeRetriesDue();
  await godwit.start();

  await Promise.all([logged(moved, 3), waiting(0)]);
  expect(await org.all('/v1/webhooks')).toMatchObject([shown]);
  expect(await lateOrg.all('/v1/webhooks')).toMatchObject([{ id: late.id }]);
  const [after, lateEvent] = [await org.publish(), await lateOrg.publish()];
  await eventually(() => expect([idsAt('/new'), idsAt('/late')]).toEqual([[before, between, after], [lateEvent]]));
  const { body, headers } = receiver.requestsTo('/new').at(-1);
  expect(new Webhook(secret).verify(body, headers)).toMatchObject({ type: 'thing.happened' });
  expect([idsAt('/old'), idsAt('/deleted')]).toEqual([[before], [before]]);

  // Dispatchers ignore a version that is not above the one that they know.
  await org.must('PATCH', `/v1/webhooks/${moved.id}`, { url: receiver.url('/newer') });
  const last = await org.publish();
  await eventually(() => expect(idsAt('/newer')).toEqual([last]));
});

it('after Kafka is lost, delivers the waiting retries and new events, and logs and replays them', async () => {
  for (let count = 0; count < 5; count++) await org.publish();
  receiver.answer('/', 500);
  const endpoint = await org.addEndpoint(receiver.url());
  const paused = await org.addEndpoint(receiver.url('/paused'));
  await org.must('PATCH', `/v1/webhooks/${paused.id}`, { status: 'paused' });
  const retried = await org.publish();
  await logged(endpoint, 1);
  await org.must('POST', `/v1/webhooks/${endpoint.id}/replay`, {});
  await org.finishedReplays(endpoint);
  await Promise.all([logged(endpoint, 2), waiting(1)]);
  await godwit.stop();

  godwit.settings.GODWIT_KAFKA_PREFIX += '_new';
  receiver.answer('/', 204);
  await makeRetriesDue();
  await godwit.sql(`UPDATE ledger.offsets SET saved_at = saved_at - interval '1 minute'`);

  // The worst order: the retry is released before any endpoint is announced, and the log starts last.
  const early = await godwit.startBeside(allServices.filter((name) => !/gateway|ledger/.test(name)));
  const gateway = new TestGodwit(godwit.settings, ['gateway']);
  let ledger;
  try {
    await eventually(async () => {
      expect(await godwit.sql('SELECT FROM scheduler.deliveries WHERE start_by IS NOT NULL')).toHaveLength(1);
    });
    await gateway.start();
    await eventually(() => expect(idsAt('/')).toEqual([retried, retried, retried]));
    const fresh = [];
    // More records than the old topic had, so that its offsets look sound in the new one.
    while (fresh.length < 20) fresh.push(await org.publish());
    await eventually(() => expect(idsAt('/').slice(3).sort()).toEqual(fresh.sort()));

    ledger = await godwit.startBeside(['attempt-ledger']);
    await logged(endpoint, 23);
    await eventually(async () => expect(await org.all('/v1/events')).toHaveLength(26));
    expect(idsAt('/paused')).toEqual([]);
    await org.must('PATCH', `/v1/webhooks/${paused.id}`, { status: 'active' });
    await org.must('POST', `/v1/webhooks/${paused.id}/replay`, { include_missed: true });
    await eventually(() => expect(idsAt('/paused').sort()).toEqual([retried, ...fresh].sort()));
    expect(await godwit.sql('SELECT FROM replay.replays WHERE attempts_offset = 0')).toHaveLength(1);
  } finally {
    await Promise.all([early.kill(), gateway.kill(), ledger?.kill()]);
  }
});
