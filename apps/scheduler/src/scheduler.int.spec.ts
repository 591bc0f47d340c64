import { topics } from '@godwit/contracts';
import { Cluster, Consumer, FactWriter } from '@godwit/kafka';
import { Readiness, readSettings } from '@godwit/runtime';
import { eventually, newTestInstall, TestGodwit } from '@godwit/testing';
import { start } from './main.ts';

let install, cluster, scheduler, writer, consumer, endpointId;
const allReleased = [];

beforeAll(async () => {
  const env = await newTestInstall({ GODWIT_PARTITIONS: '1', GODWIT_REQUEST_TIMEOUT: '1s' });
  const settings = readSettings(env);
  install = new TestGodwit(env, []);
  [cluster, scheduler] = await Promise.all([Cluster.open(settings), start({ settings, readiness: new Readiness() })]);
  writer = new FactWriter(cluster, topics.attempts);
  consumer = new Consumer(cluster, {
    group: 'test',
    topics: [topics.deliveries],
    owner: { assign: async () => [{ topic: topics.deliveries, partition: 0, offset: 0 }] },
    handle: async ({ records }) => void allReleased.push(...records.flatMap(({ facts }) => facts)),
  }).start();
});
afterAll(async () => {
  await Promise.all([scheduler.close(), consumer.stop()]);
  writer.close();
  cluster.onApplicationShutdown();
});
beforeEach(() => (endpointId = `whk_${crypto.randomUUID()}`));

const outcome = (kind, fields) => ({
  kind,
  organizationId: 'a',
  endpointId,
  eventId: 'e',
  eventType: 't',
  attemptId: 'wha',
  attemptNumber: 1,
  trigger: 'initial',
  url: 'https://receiver.test',
  endpointVersion: 1,
  sourceOffset: 0,
  sourceIndex: 0,
  window: 4,
  startedAt: 0,
  durationMs: 0,
  statusCode: 500,
  failure: 'http_status',
  reason: '',
  nextAttemptAt: 0,
  dueAt: 0,
  body: Buffer.from('{}'),
  ...fields,
});
const answerTo = (kind, { eventId, attemptNumber, startBy }) =>
  outcome(kind, { eventId, attemptNumber, release: startBy });
const released = (count) =>
  eventually(() => {
    const own = allReleased.filter((each) => each.endpointId === endpointId);
    expect(own).toHaveLength(count);
    return own;
  });

/** The endpoint's rows, once everything written so far is applied. */
async function rowsAfter(...facts) {
  await writer.appendAll(facts);
  const offset = await writer.append({ kind: 'endpoint_deleted', organizationId: 'a', endpointId: 'none', at: 0 });
  await eventually(async () =>
    expect(await install.sql(`SELECT FROM scheduler.offsets WHERE next > ${offset}`)).toHaveLength(1),
  );
  return install.sql(`SELECT attempt_number FROM scheduler.deliveries WHERE endpoint_id = '${endpointId}'`);
}

it('makes one retry chain of an outcome that is written twice', async () => {
  expect(await rowsAfter(outcome('attempt_failed'), outcome('attempt_failed'))).toEqual([{ attempt_number: 2 }]);
  const [second] = await released(1);
  await rowsAfter(answerTo('attempt_failed', second));
  expect(await rowsAfter(answerTo('attempt_failed', second))).toEqual([{ attempt_number: 3 }]);
  expect((await released(2)).map(({ attemptNumber }) => attemptNumber)).toEqual([2, 3]);
});

it('D4: a late failure does not revive a chain that a success has ended', async () => {
  await rowsAfter(outcome('attempt_failed'));
  const [retry] = await released(1);
  await rowsAfter(answerTo('attempt_succeeded', retry));
  expect(await rowsAfter(answerTo('attempt_failed', retry))).toEqual([]);
});

it('D10: releases a backlog oldest first, one window at a time', async () => {
  await rowsAfter(
    ...Array.from({ length: 10 }, (_, age) => outcome('delivery_deferred', { eventId: `e${age}`, dueAt: 10 - age })),
  );
  const first = await released(4);
  expect(first.map(({ eventId }) => eventId).toSorted()).toEqual(['e6', 'e7', 'e8', 'e9']);
  await rowsAfter(answerTo('attempt_succeeded', first[0]));
  expect((await released(5)).at(-1)).toMatchObject({ eventId: 'e5', attemptNumber: 1 });
});

it('D12: releases work again, with no attempt used, when it comes back or gets no answer', async () => {
  await rowsAfter(outcome('attempt_failed'));
  await rowsAfter(answerTo('delivery_deferred', (await released(1))[0]));
  const [, unanswered, again] = await released(3);
  expect([unanswered.attemptNumber, again.attemptNumber]).toEqual([2, 2]);
  expect(again.startBy - 6000).toBeGreaterThan(unanswered.startBy + 1000);
});
