import { allServices, eventually, pastMidnight, startReceiver, TestGodwit } from '@godwit/testing';
import pg from 'pg';

/** More than a replay hands to the scheduler at once. */
const MANY = 4500;
let godwit, second, receiver, org, endpoint;

// The second process is the one to kill: a gateway, the replay service and the log.
beforeEach(() => pastMidnight());
beforeAll(async () => {
  const apart = ['replay', 'attempt-ledger'];
  const rest = allServices.filter((service) => !apart.includes(service));
  godwit = await TestGodwit.start({ GODWIT_RETRY_SCHEDULE: '1h', GODWIT_REQUEST_TIMEOUT: '5m' }, rest);
  second = await godwit.startBeside(['gateway', ...apart]);
});
afterAll(() => Promise.all([godwit.kill(), second.kill()]));
beforeEach(async () => {
  [receiver, org] = await Promise.all([startReceiver(), godwit.api.newOrganization()]);
  endpoint = await org.addEndpoint(receiver.url());
});
afterEach(() => receiver.close());

const path = (rest = '') => `/v1/webhooks/${endpoint.id}${rest}`;
const ids = () => receiver.requests.map(({ id }) => id);

/** Replays `count` missed events to a receiver that holds every request after the `answered` first ones. */
async function replayHalfWay(count, answered, fields) {
  await org.must('PATCH', path(), { status: 'paused' });
  const published = [];
  while (published.length < count) published.push(...(await org.publishMany(fields ? 1 : 500, fields)));
  await org.must('PATCH', path(), { status: 'active' });
  // Once this one has been attempted, those before it have been missed.
  const marker = await org.publish();
  await eventually(async () => expect(await org.attempts(endpoint)).toMatchObject([{ event_id: marker }]));
  receiver.requests.length = 0;

  const gate = Promise.withResolvers();
  receiver.answer('/', () => (receiver.requests.length > answered ? gate.promise : 204));
  await org.must('POST', path('/replay'), { include_missed: true });
  await eventually(() => expect(receiver.requests.length).toBeGreaterThan(answered));
  return { published, open: () => gate.resolve(204) };
}

it('P9: the quota is exact when two gateways are asked at once, and resets at midnight UTC', async () => {
  const endpoints = [endpoint, await org.addEndpoint(receiver.url())];
  const answers = await Promise.all(
    Array.from({ length: 30 }, (_, index) =>
      [godwit, second][index % 2].api.call(
        'POST',
        `/v1/webhooks/${endpoints[index % 3 ? 0 : 1].id}/replay`,
        undefined,
        {
          'x-organization-id': org.id,
        },
      ),
    ),
  );
  const refused = answers.filter(({ status }) => status !== 202);
  expect(refused.map(({ status, body }) => [status, body.error.name])).toEqual(
    Array(10).fill([429, 'WebhookReplayQuotaExceeded']),
  );
  const midnight = new Date().setUTCHours(24, 0, 0, 0);
  expect(Math.abs(Date.now() + 1000 * refused[0].headers.get('retry-after') - midnight)).toBeLessThan(30_000);
  const { quota } = await org.must('GET', path('/replays'));
  expect(quota).toEqual({ limit: 20, remaining: 0, resets_at: new Date(midnight).toISOString() });
  expect((await Promise.all(endpoints.map((each) => org.finishedReplays(each)))).flat()).toHaveLength(20);
});

it('P1, P10: a replay killed half-way finishes after a restart, and new events go ahead of it', async () => {
  const { published, open } = await replayHalfWay(MANY, 100);
  await eventually(async () => {
    expect(await org.all(path('/replays'))).toMatchObject([{ state: 'running', delivered: 100 }]);
    const sent = await godwit.sql('SELECT FROM replay.redeliveries WHERE sent_bytes IS NOT NULL');
    expect(sent.length).toBeGreaterThan(3000);
  });
  await second.kill();
  const fresh = await org.publish();
  open();
  await second.start();

  expect(await org.finishedReplays(endpoint)).toMatchObject([{ state: 'completed', selected: MANY, delivered: MANY }]);
  expect(ids().toSorted()).toEqual([...published, fresh]);
  expect(ids().indexOf(fresh)).toBeLessThan(3000);
});

it('a replay of large payloads hands over a few at a time, and a pause stops it and those behind it', async () => {
  const { open } = await replayHalfWay(60, 2, { data: 'x'.repeat(1_000_000) });
  await org.must('POST', path('/replay'), { include_missed: true });
  const sent = () => godwit.sql('SELECT FROM replay.redeliveries WHERE sent_bytes IS NOT NULL');
  await eventually(async () => expect((await sent()).length).toBeGreaterThan(33));
  expect((await sent()).length).toBeLessThan(50);
  await org.must('PATCH', path(), { status: 'paused' });
  await eventually(async () => expect((await org.all(path('/replays')))[1].skipped).toBeGreaterThan(0));
  open();

  const stopped = { state: 'stopped', stop_reason: 'paused' };
  expect(await org.finishedReplays(endpoint)).toMatchObject([
    { ...stopped, selected: 0 },
    { ...stopped, selected: 60, delivered: ids().length, skipped: 60 - ids().length },
  ]);
});

it('P8: a pause withdraws the redeliveries that wait, although the endpoint is resumed at once', async () => {
  const { open } = await replayHalfWay(500, 0);
  await org.must('PATCH', path(), { status: 'paused' });
  await org.must('PATCH', path(), { status: 'active' });
  await eventually(async () => expect((await org.all(path('/replays')))[0].skipped).toBeGreaterThan(400));
  open();
  expect(await org.finishedReplays(endpoint)).toMatchObject([
    { state: 'stopped', delivered: ids().length, skipped: 500 - ids().length },
  ]);
});

it('a replay ends with its endpoint, and leaves nothing behind', async () => {
  const { open } = await replayHalfWay(500, 2);
  await org.must('DELETE', path());
  open();
  const left = `SELECT FROM replay.replays WHERE endpoint_id = '${endpoint.id}' UNION ALL SELECT FROM replay.redeliveries`;
  await eventually(async () => expect(await godwit.sql(left)).toEqual([]));
});

it('P2: a replay waits until the log has caught up with its request, and is removed after the retention', async () => {
  const lock = new pg.Client(godwit.settings.GODWIT_DATABASE_URL);
  await lock.connect();
  try {
    await lock.query("BEGIN; SELECT FROM ledger.offsets WHERE topic = 'attempts' FOR UPDATE");
    receiver.answer('/', (_request, _response, nth) => (nth === 1 ? 500 : 204));
    await org.publish();
    await eventually(async () => {
      expect(await godwit.sql(`SELECT FROM scheduler.deliveries WHERE endpoint_id = '${endpoint.id}'`)).toHaveLength(1);
    });
    await org.must('POST', path('/replay'));
    expect(await org.attempts(endpoint)).toEqual([]);
    expect(await org.all(path('/replays'))).toMatchObject([{ state: 'queued' }]);
  } finally {
    await lock.end();
  }
  expect(await org.finishedReplays(endpoint)).toMatchObject([{ delivered: 1 }]);

  await godwit.sql("UPDATE replay.replays SET changed_at = changed_at - interval '73 hours'");
  await second.stop();
  await second.start();
  await eventually(async () => expect(await org.all(path('/replays'))).toEqual([]));
});
