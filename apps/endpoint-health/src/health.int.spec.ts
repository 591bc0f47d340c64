import { topics } from '@godwit/contracts';
import { Cluster, Consumer, FactWriter, Reconnecting } from '@godwit/kafka';
import { Readiness, readSettings } from '@godwit/runtime';
import { eventually, newTestInstall, TestGodwit } from '@godwit/testing';
import { rebuildHealth, start } from './main.ts';

const HOUR = 3_600_000;
let settings, install, cluster, service, writer, consumer;
const records = [];

const startService = async () => (service = await start({ settings, readiness: new Readiness() }));

beforeAll(async () => {
  const env = await newTestInstall({ GODWIT_PARTITIONS: '1' });
  settings = readSettings(env);
  install = new TestGodwit(env, []);
  [cluster] = await Promise.all([Cluster.open(settings), startService()]);
  writer = new FactWriter(cluster, topics.attempts);
  consumer = new Consumer(cluster, {
    group: 'test',
    topics: [topics.health],
    owner: { assign: async () => [{ topic: topics.health, partition: 0, offset: 0 }] },
    handle: (batch) => void records.push(...batch.records),
  }).start();
});
afterAll(async () => {
  await Promise.all([service.close(), consumer.stop()]);
  writer.close();
  cluster.onApplicationShutdown();
});

const attempt = (kind, fields) => (endpointId, hour) => ({
  ...{ kind, organizationId: 'a', endpointId, eventId: 'e', eventType: 't', attemptId: 'wha', attemptNumber: 1 },
  ...{ trigger: 'initial', url: '', endpointVersion: 1, sourceOffset: 0, sourceIndex: 0, window: 1, statusCode: null },
  ...{ startedAt: hour * HOUR, durationMs: 0, ...fields },
});
const delivered = attempt('attempt_succeeded');
const failed = attempt('attempt_failed', {
  failure: 'dns',
  reason: 'No',
  nextAttemptAt: null,
  body: Buffer.from('{}'),
});
const change = (kind, endpointId, fields) => ({ kind, organizationId: 'a', endpointId, at: 0, ...fields });

const recordsOf = (id) => records.filter(({ key }) => key === id);
const checkpointsOf = (id) => recordsOf(id).flatMap(({ facts }) => facts);
const notices = () => records.flatMap(({ facts }) => facts.flatMap((fact) => fact.notices));
const stored = async () =>
  Object.fromEntries((await install.sql('SELECT * FROM health.endpoints')).map((row) => [row.endpoint_id, row.health]));

/** Resolves once the service has read these facts and written what is due. */
async function fold(...facts) {
  const marker = crypto.randomUUID();
  await writer.appendAll([...facts, change('endpoint_deleted', marker)]);
  await eventually(() => expect(checkpointsOf(marker)).not.toEqual([]));
}

it('stores and publishes nothing for a healthy endpoint', async () => {
  await fold(delivered('healthy', 0), delivered('healthy', 1));
  expect([(await stored()).healthy, recordsOf('healthy')]).toEqual([undefined, []]);
});

it('keeps history, checkpoints and notices few for an endpoint that fails one request in a hundred', async () => {
  for (let second = 0; second < 5; second++) {
    const hourOf = (n) => (1000 * second + n) / HOUR;
    await fold(...Array.from({ length: 1000 }, (_, n) => (n % 100 ? delivered : failed)('flapping', hourOf(n))));
  }
  const { status, history } = (await stored()).flapping;
  expect([status, history.length, history[1].repeats]).toEqual(['active', 10, 45]);
  expect(checkpointsOf('flapping').map(({ notices }) => notices.length)).toEqual([1]);

  await writer.append(failed('flapping', 0.01));
  await eventually(() => expect(checkpointsOf('flapping').at(-1).health.status).toBe('degraded'));
});

it('is not revived by a late attempt once deleted, and then forgets the endpoint everywhere', async () => {
  await fold(failed('gone', 0), change('endpoint_deleted', 'gone'));
  await fold(failed('gone', 1));
  expect((await stored()).gone).toEqual({ status: 'deleted' });

  await install.sql(`UPDATE health.endpoints SET due_at = due_at - interval '7 days' WHERE endpoint_id = 'gone'`);
  await eventually(async () =>
    expect([recordsOf('gone').at(-1).tombstone, (await stored()).gone]).toEqual([true, undefined]),
  );
});

describe('H7: with old attempts gone from Kafka, the same health comes back and no notice is repeated', () => {
  let before, noticesBefore;
  beforeAll(async () => {
    const days = [0, 24, 48, 72, 96, 120];
    const pause = change('endpoint_paused', 'paused', { automatic: true, endpointVersion: 2, at: 120 * HOUR });
    await fold(failed('failing', 0), failed('failing', 20), ...days.map((hour) => failed('paused', hour)), pause);
    const admin = new Reconnecting(settings, (kafka) => kafka.admin());
    const everything = { topic: cluster.nameOf(topics.attempts), partitions: [{ partition: 0, offset: '-1' }] };
    await admin.use((connected) => connected.fetchTopicOffsets(everything.topic));
    await admin.use((connected) => connected.deleteTopicRecords(everything)).finally(() => admin.close());
    await fold(failed('failing', 30));
    expect(checkpointsOf('failing').at(-1).health.outage.clockMs).toBe(20 * HOUR);
    before = await stored();
    noticesBefore = notices();
    expect([before.failing.outage.clockMs, before.paused.status]).toEqual([30 * HOUR, 'paused']);
  });

  async function expectTheSame() {
    await fold();
    expect(await stored()).toMatchObject(before);
    expect(notices()).toEqual(noticesBefore);
  }

  it('by a rebuild while the service runs', async () => {
    await install.sql('DROP TABLE health.endpoints, health.offsets');
    await rebuildHealth(settings);
    await expectTheSame();
  });

  it('by a rebuild over wrong rows', async () => {
    await install.sql(`UPDATE health.endpoints SET health = '{"status":"deleted"}'`);
    await rebuildHealth(settings);
    await expectTheSame();
  });

  it('by itself, when the service starts without its schema', async () => {
    await service.close();
    await install.sql('DROP SCHEMA health CASCADE');
    await startService();
    await expectTheSame();
  });
});
