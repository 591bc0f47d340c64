import { topics } from '@godwit/contracts';
import { Cluster, Consumer, FactWriter } from '@godwit/kafka';
import { Readiness, readSettings } from '@godwit/runtime';
import { eventually, newTestInstall, TestGodwit } from '@godwit/testing';
import { start } from './main.ts';

let install, cluster, scheduler, writer, replays, consumer, endpointId;
const allReleased = [];
const startedAt = Date.now();

beforeAll(async () => {
  const env = await newTestInstall({ GODWIT_PARTITIONS: '1', GODWIT_REQUEST_TIMEOUT: '1s' });
  const settings = readSettings(env);
  install = new TestGodwit(env, []);
  [cluster, scheduler] = await Promise.all([Cluster.open(settings), start({ settings, readiness: new Readiness() })]);
  writer = new FactWriter(cluster, topics.attempts);
  replays = new FactWriter(cluster, topics.replays);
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
  replays.close();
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
  nextAttemptAt: startedAt,
  dueAt: startedAt,
  body: Buffer.from('{}'),
  ...fields,
});
const answerTo = (kind, { eventId, attemptNumber, replayId, startBy }) =>
  outcome(kind, { eventId, attemptNumber, replayId, release: startBy, ...(replayId && { nextAttemptAt: null }) });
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
    expect(
      await install.sql(`SELECT FROM scheduler.offsets WHERE topic = 'attempts' AND next > ${offset}`),
    ).toHaveLength(1),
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
    ...Array.from({ length: 10 }, (_, age) =>
      outcome('delivery_deferred', { eventId: `e${age}`, dueAt: startedAt - age }),
    ),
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

const redelivery = (fields) => outcome('redelivery_requested', { replayId: 'r', at: startedAt - 1000, ...fields });

it('P5: a redelivery that fails leaves the retries as they were, and one that succeeds cancels them', async () => {
  await rowsAfter(outcome('attempt_failed', { nextAttemptAt: startedAt + 3_600_000 }));
  await replays.append(redelivery({ replayId: 'first' }));
  expect(await rowsAfter(answerTo('attempt_failed', (await released(1))[0]))).toEqual([{ attempt_number: 2 }]);
  await replays.append(redelivery({ replayId: 'second' }));
  expect(await rowsAfter(answerTo('attempt_succeeded', (await released(2))[1]))).toEqual([]);
});

it('P5: a retry that fails after a redelivery has succeeded leaves the chain ended', async () => {
  await rowsAfter(outcome('attempt_failed'));
  await released(1);
  await replays.append(redelivery());
  const [retry, again] = await released(2);
  await rowsAfter(answerTo('attempt_succeeded', again));
  expect(await rowsAfter(answerTo('attempt_failed', retry))).toEqual([]);
});

it('P10: deferred first attempts take turns with a replay that was due before them', async () => {
  const many = (make) => Array.from({ length: 40 }, (_, index) => make({ eventId: `e${index}`, window: 36 }));
  await replays.appendAll(many(redelivery));
  await released(16);
  await rowsAfter(...many((fields) => outcome('delivery_deferred', fields)));
  expect((await released(36)).filter(({ replayId }) => !replayId)).toHaveLength(10);
});
