import { eventually, pastMidnight, startReceiver, TestGodwit } from '@godwit/testing';
import { Webhook } from 'standardwebhooks';

const LIMIT = 5;
const HOUR_MS = 3_600_000;
let godwit, receiver, org, endpoint;

beforeEach(() => pastMidnight());
beforeAll(async () => {
  godwit = await TestGodwit.start({ GODWIT_RETRY_SCHEDULE: '1h', GODWIT_REPLAY_LIMIT: String(LIMIT) });
});
afterAll(() => godwit.kill());
beforeEach(async () => {
  [receiver, org] = await Promise.all([startReceiver(), godwit.api.newOrganization()]);
  endpoint = await org.addEndpoint(receiver.url());
});
afterEach(() => receiver.close());

const path = (rest = '', { id } = endpoint) => `/v1/webhooks/${id}${rest}`;
const setStatus = (status) => org.must('PATCH', path(), { status });
const request = (body) => org.call('POST', path('/replay'), body);
const resend = (id) => org.call('POST', path(`/events/${id}/resend`));
const idsAfter = (count) => receiver.requests.slice(count).map(({ id }) => id);
const logged = (count) =>
  eventually(async () => {
    const attempts = await org.attempts(endpoint);
    expect(attempts).toHaveLength(count);
    return attempts;
  });
const waiting = () => godwit.sql(`SELECT event_id FROM scheduler.deliveries WHERE endpoint_id = '${endpoint.id}'`);

/** Publishes events that fail one after another, each at a later millisecond, and repairs the receiver. */
async function fail(count, fields) {
  const before = (await org.attempts(endpoint)).length;
  receiver.answer('/', 500);
  const ids = [];
  while (ids.length < count) {
    ids.push(await org.publish(fields));
    await eventually(() =>
      expect(Date.now()).toBeGreaterThan(receiver.requests.find(({ id }) => id === ids.at(-1)).at),
    );
  }
  await logged(before + count);
  receiver.answer('/', 204);
  return ids;
}

/** Answers the finished replay, with the ids that the receiver got meanwhile. */
async function replay(body) {
  const before = receiver.requests.length;
  expect((await request(body)).status).toBe(202);
  const [latest] = await org.finishedReplays(endpoint);
  return { ...latest, ids: idsAfter(before).toSorted() };
}

it('P1, P5, P10, D3, D6: a replay answers an empty 202, sends the same bytes and id, and lists its progress', async () => {
  receiver.answer('/', (_request, _response, nth) => (nth === 1 ? 500 : 204));
  await org.addEndpoint(receiver.url('/other'));
  const data = '{"n":9007199254740993, "price":1.10,"e":1E3,"z":-0,"s":"a\\u0000b Zoë 東京 🐦"}';
  const { id } = await org.must('POST', '/v1/events', `{"organization_id":"${org.id}","type":"a.b","data":${data}}`);
  await logged(1);

  expect(await request()).toMatchObject({ status: 202, text: '' });
  const [listed] = await org.finishedReplays(endpoint);
  expect(listed).toEqual({
    id: expect.stringMatching(/^whr_/),
    state: 'completed',
    stop_reason: null,
    since: new Date(Date.parse(listed.requested_at) - 24 * HOUR_MS).toISOString(),
    until: listed.requested_at,
    include_missed: false,
    selected: 1,
    delivered: 1,
    failed: 0,
    skipped: 0,
    capped: false,
    requested_at: expect.any(String),
    finished_at: expect.any(String),
  });
  const [first, again] = receiver.requestsTo('/');
  expect([again.id, again.body]).toEqual([id, first.body]);
  expect(again.body.toString()).toContain(data);
  expect(() => new Webhook(endpoint.secret).verify(again.body, again.headers)).not.toThrow();
  expect((await logged(2))[0]).toMatchObject({ trigger: 'replay', status: 'delivered', next_attempt_at: null });
  expect(receiver.requestsTo('/other')).toHaveLength(1);
  await eventually(async () => expect(await waiting()).toEqual([]));
});

it("P2: both ends are inclusive, and compare with the attempt's time", async () => {
  const ids = await fail(4, { timestamp: '2020-01-01T00:00:00Z' });
  const [, until, since] = (await org.attempts(endpoint)).map((attempt) => attempt.attempted_at);
  expect((await replay({ since: '2019-12-31T00:00:00Z', until: '2020-01-02T00:00:00Z' })).ids).toEqual([]);
  expect((await replay({ since, until })).ids).toEqual([ids[1], ids[2]]);
  expect((await replay({ since: '0001-01-01T00:00:00Z', until: '9999-12-31T23:59:59Z' })).ids).toEqual([
    ids[0],
    ids[3],
  ]);
});

it('P3, P11: what was acknowledged, even after the window, is skipped, also when a resend of it has failed', async () => {
  const [acknowledged, lost] = await fail(2);
  const until = new Date().toISOString();
  await resend(acknowledged);
  await logged(3);
  receiver.answer('/', 500);
  await resend(acknowledged);
  await logged(4);
  expect((await replay({ until })).ids).toEqual([lost]);
  expect((await replay()).ids).toEqual([lost]);
});

it('P4: a replay takes the oldest up to the cap, and the next goes on from there', async () => {
  const ids = await fail(LIMIT + 2);
  expect(await replay()).toMatchObject({ capped: true, selected: LIMIT, ids: ids.slice(0, LIMIT) });
  expect(await replay()).toMatchObject({ capped: false, selected: 2, ids: ids.slice(LIMIT) });
});

it('P5: a failed redelivery is not retried, leaves the retries as they were, and can be replayed again', async () => {
  const [id] = await fail(1);
  receiver.answer('/', 500);
  expect(await replay()).toMatchObject({ state: 'completed', delivered: 0, failed: 1, ids: [id] });
  expect((await logged(2))[0]).toMatchObject({ trigger: 'replay', status: 'failed', next_attempt_at: null });
  await eventually(async () => expect(await waiting()).toEqual([{ event_id: id }]));
  receiver.answer('/', 204);
  expect(await replay()).toMatchObject({ delivered: 1, failed: 0, ids: [id] });
});

it("P1: an endpoint's replays run one after another, while another endpoint's goes ahead", async () => {
  const other = await org.addEndpoint(receiver.url('/other'));
  receiver.answer('/other', (_request, _response, nth) => (nth === 1 ? 500 : 204));
  const [id] = await fail(1);
  await eventually(async () => expect(await org.attempts(other)).toHaveLength(1));
  const answer = Promise.withResolvers();
  receiver.answer('/', () => answer.promise);
  await request();
  await request();
  await org.must('POST', path('/replay', other));
  expect(await org.finishedReplays(other)).toMatchObject([{ delivered: 1 }]);
  await eventually(async () =>
    expect(await org.all(path('/replays'), { limit: '1' })).toMatchObject([{ state: 'queued' }, { state: 'running' }]),
  );

  answer.resolve(204);
  expect(await org.finishedReplays(endpoint)).toMatchObject([{ selected: 0 }, { delivered: 1 }]);
  expect(receiver.requestsTo('/').map((each) => each.id)).toEqual([id, id]);
});

it('P7, P8, P11, L3: a paused endpoint gets no replay or resend, and what it missed needs include_missed', async () => {
  const [failed] = await fail(1);
  await setStatus('paused');
  const missed = await org.publish();
  expect(await replay({ include_missed: true })).toMatchObject({
    state: 'stopped',
    stop_reason: 'requested_while_paused',
    selected: 0,
  });
  expect(await resend(failed)).toMatchObject({ status: 409, body: { error: { name: 'WebhookPaused' } } });

  await setStatus('active');
  const later = await org.publish();
  await logged(2);
  expect((await replay()).ids).toEqual([failed]);
  expect((await replay({ include_missed: true })).ids).toEqual([missed]);
  expect(idsAfter(0)).toEqual([failed, later, failed, missed]);
});

it('P9: refused requests use no quota, and neither deleting the endpoint nor another one gives any back', async () => {
  const refusals = [
    [{ since: '2027-01-02T00:00:00Z', until: '2027-01-01T00:00:00Z' }, 'since'],
    [{ since: '9999-01-01T00:00:00Z' }, 'since'],
    [{ until: '2020-01-01T00:00:00Z' }, 'until'],
    [{ since: '2020-01-01T00:00:00' }, 'since'],
    [{ include_missed: 'yes' }, 'include_missed'],
    [{ from: 'yesterday' }, 'from'],
  ];
  for (const [body, param] of refusals)
    expect(await request(body)).toMatchObject({ status: 422, body: { error: { param } } });
  const stranger = await godwit.api.newOrganization();
  expect(await stranger.call('POST', path('/replay'))).toMatchObject({ status: 404, body: { error: { param: 'id' } } });
  expect((await stranger.call('GET', path('/replays'))).status).toBe(404);
  expect((await org.must('GET', path('/replays'))).quota).toMatchObject({ limit: 20, remaining: 20 });

  const stored = (table) => godwit.sql(`SELECT FROM replay.${table} WHERE organization_id = '${org.id}'`);
  await replay();
  await org.must('DELETE', path());
  await eventually(async () => expect(await stored('replays')).toEqual([]));
  endpoint = await org.addEndpoint(receiver.url());
  expect((await org.must('GET', path('/replays'))).quota.remaining).toBe(19);
  await request();
  await godwit.api.must('DELETE', `/v1/organizations/${org.id}`);
  await eventually(async () => expect([await stored('replays'), await stored('quotas')]).toEqual([[], []]));
});

it('P9: a repeat with the same Idempotency-Key uses no quota', async () => {
  for (const repeated of [null, 'true']) {
    const { status, headers } = await org.call('POST', path('/replay'), {}, { 'idempotency-key': 'once' });
    expect([status, headers.get('idempotency-replay')]).toEqual([202, repeated]);
  }
  expect(await org.must('GET', path('/replays'))).toMatchObject({ data: [{}], quota: { remaining: 19 } });
});

it('P11: a resend finds an event published a moment ago, repeats a delivered one, and uses no quota', async () => {
  const id = await org.publish();
  expect(await resend(id)).toMatchObject({ status: 202, text: '' });
  await logged(2);
  await resend(id);
  expect((await logged(3)).map(({ trigger }) => trigger).toSorted()).toEqual(['initial', 'replay', 'replay']);
  expect(await org.must('GET', path('/replays'))).toMatchObject({ data: [], quota: { remaining: 20 } });

  const foreign = await (await godwit.api.newOrganization()).publish();
  for (const answer of await Promise.all([resend('unknown'), resend(foreign)]))
    expect(answer).toMatchObject({ status: 404, body: { error: { param: 'event_id' } } });
});
