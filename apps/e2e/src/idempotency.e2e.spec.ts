import { randomUUID } from 'node:crypto';
import { ApiClient, eventually, pastMidnight, startReceiver, TestGodwit } from '@godwit/testing';

let godwit, api, receiver, org, key;

beforeEach(() => pastMidnight());
beforeAll(async () => {
  godwit = await TestGodwit.start({ GODWIT_REQUEST_TIMEOUT: '5m', GODWIT_REPLAY_QUOTA: '2' });
  api = godwit.api;
  receiver = await startReceiver();
});
afterAll(() => Promise.all([godwit.kill(), receiver.close()]));
beforeEach(async () => {
  org = await api.newOrganization();
  key = randomUUID();
});

const keyed = (method, path, body = undefined, client = org) =>
  client.call(method, path, body, { 'idempotency-key': key });
const create = (client = org, events = ['*']) => keyed('POST', '/v1/webhooks', { url: receiver.url(), events }, client);
const outcome = ({ status, headers, body }) => [status, headers.get('idempotency-replay'), body.error?.code];

it('does a change once, and repeats its answer, which is stored encrypted', async () => {
  const [first, second] = [await create(), await create()];
  expect([outcome(first), outcome(second)]).toEqual([
    [201, null, undefined],
    [201, 'true', undefined],
  ]);
  expect(second.text).toBe(first.text);
  expect(await org.all('/v1/webhooks')).toHaveLength(1);
  expect(JSON.stringify(await godwit.sql('SELECT * FROM gateway.idempotent_calls'))).not.toContain('whsec_');
  expect(outcome(await create(org, ['other']))).toEqual([409, null, 'E01005']);
});

it('repeats the status that a call chose, an empty answer and a refusal', async () => {
  const calls = [
    ['PUT', '/v1/organizations/once', { name: 'Once' }, 201],
    ['DELETE', '/v1/organizations/once', undefined, 204],
    ['POST', '/v1/webhooks', { colour: 'red' }, 422, 'E01001'],
  ];
  for (const [method, path, body, status, code] of calls) {
    key = randomUUID();
    expect(outcome(await keyed(method, path, body))).toEqual([status, null, code]);
    expect(outcome(await keyed(method, path, body))).toEqual([status, 'true', code]);
  }
});

it('keeps callers and organizations apart, and erases the answers with the organization', async () => {
  const { key: own } = await api.must('POST', `/v1/organizations/${org.id}/keys`);
  const clients = [org, await api.newOrganization(), new ApiClient(godwit.url, { authorization: `Bearer ${own}` })];
  for (const client of clients) expect(outcome(await create(client))).toEqual([201, null, undefined]);
  await api.must('DELETE', `/v1/organizations/${org.id}`);
  expect(outcome(await create())).toEqual([404, null, 'E90002']);
});

it.each([[''], ['k'.repeat(256)]])('refuses the key %j', async (wrong) => {
  key = wrong;
  for (const { body } of [await create(), await keyed('POST', '/v1/events', org.event())])
    expect(body.error.param).toBe('Idempotency-Key');
});

it('frees the key after a 500, and after three hours', async () => {
  await godwit.sql(`ALTER TABLE gateway.endpoints ADD CONSTRAINT broken CHECK (false) NOT VALID`);
  expect((await create()).status).toBe(500);
  await godwit.sql('ALTER TABLE gateway.endpoints DROP CONSTRAINT broken');
  expect(outcome(await create())).toEqual([201, null, undefined]);
  await godwit.sql(`UPDATE gateway.idempotent_calls SET expires_at = expires_at - interval '179 min'`);
  expect(outcome(await create())).toEqual([201, 'true', undefined]);
  await godwit.sql(`UPDATE gateway.idempotent_calls SET expires_at = expires_at - interval '1 min'`);
  expect(outcome(await create())).toEqual([201, null, undefined]);
});

it('D8: makes a change once although it failed after its commit, and answers only once it holds', async () => {
  await godwit.sql(`CREATE FUNCTION refuse() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN RAISE division_by_zero; END'`);
  async function afterFailing(call) {
    key = randomUUID();
    await godwit.sql('CREATE TRIGGER stuck BEFORE DELETE ON gateway.outbox FOR EACH ROW EXECUTE FUNCTION refuse()');
    const failures = [(await call()).status, (await call()).status];
    await godwit.sql('DROP TRIGGER stuck ON gateway.outbox');
    expect(failures).toEqual([500, 500]);
    return call();
  }

  const created = await afterFailing(create);
  expect(outcome(created)).toEqual([201, 'true', undefined]);
  expect(await org.all('/v1/webhooks')).toMatchObject([{ id: created.body.id }]);
  const path = `/v1/webhooks/${created.body.id}`;
  const test = await afterFailing(() => keyed('POST', `${path}/test`));
  expect([test.body.status, receiver.requestsTo('/').length]).toEqual(['delivered', 1]);
  const { body } = await afterFailing(() => keyed('POST', `${path}/rotate-secret`));
  expect(await org.must('GET', path)).toMatchObject({ secret_hint: body.secret.slice(-4) });
  expect(
    await godwit.sql(
      `SELECT jsonb_array_length(secrets) AS count FROM gateway.endpoints WHERE organization_id = '${org.id}'`,
    ),
  ).toEqual([{ count: 2 }]);
  for (const deleted of [path, `/v1/organizations/${org.id}`])
    expect(outcome(await afterFailing(() => keyed('DELETE', deleted)))).toEqual([204, 'true', undefined]);
});

it('refuses a repeat while the first runs on another gateway, and runs it once that gateway has died', async () => {
  const other = await godwit.startBeside(['gateway']);
  receiver.answer('/hang', (_request, _response, nth) => (nth === 1 ? 'hang' : 204));
  const path = `/v1/webhooks/${(await org.addEndpoint(receiver.url('/hang'))).id}/test`;
  const first = other.api.call('POST', path, undefined, { 'x-organization-id': org.id, 'idempotency-key': key });
  first.catch(() => undefined);
  await eventually(() => expect(receiver.requestsTo('/hang')).toHaveLength(1));
  expect(outcome(await keyed('POST', path))).toEqual([409, null, 'E01004']);
  await other.kill();
  await eventually(async () => expect((await keyed('POST', path)).body.status).toBe('delivered'));
  expect(new Set(receiver.requestsTo('/hang').map(({ id }) => id)).size).toBe(1);
});

it('P9, P11: replays and resends once although the first answer was never stored, and anew after three hours', async () => {
  const endpoint = await org.addEndpoint(receiver.url('/again'));
  const path = `/v1/webhooks/${endpoint.id}`;
  const [id, marker] = await org.publishMany(2);
  const attempts = (count) => eventually(async () => expect(await org.attempts(endpoint)).toHaveLength(count));
  const expire = (answer) =>
    godwit.sql(`UPDATE gateway.idempotent_calls SET sealed_answer = ${answer}, expires_at = now()`);
  const accepted = async (rest) => expect(outcome(await keyed('POST', path + rest))).toEqual([202, null, undefined]);

  await accepted(`/events/${id}/resend`);
  await attempts(3);
  await expire('NULL');
  await accepted(`/events/${id}/resend`);
  await org.must('POST', `${path}/events/${marker}/resend`);
  await eventually(async () => expect(await org.attempts(endpoint, { event_id: marker })).toHaveLength(2));
  expect(receiver.requestsTo('/again')).toHaveLength(4);

  key = randomUUID();
  await accepted('/replay');
  await expire('NULL');
  await accepted('/replay');
  expect(await org.must('GET', `${path}/replays`)).toMatchObject({ data: [{}], quota: { remaining: 1 } });
  await expire('sealed_answer');
  await accepted('/replay');
  expect(await org.all(`${path}/replays`)).toHaveLength(2);
});

it('D11: when publishing, stands for the ids of events that have none, and stores no answer', async () => {
  await org.addEndpoint(receiver.url('/keyed'));
  const stored = () => godwit.sql('SELECT count(*) FROM gateway.idempotent_calls WHERE organization_id IS NULL');
  const before = await stored();
  const events = [org.event(), org.event(), org.event({ id: 'mine' })];
  const [first, ...repeats] = await Promise.all([1, 2, 3].map(() => keyed('POST', '/v1/events/batch', { events })));
  const derived = expect.stringMatching(/^whe_[0-9a-hjkmnp-tv-z]{26}$/);
  expect(first.body.ids).toEqual([derived, derived, 'mine']);
  for (const { body } of repeats) expect(body).toEqual(first.body);
  expect((await keyed('POST', '/v1/events', org.event({ data: 1 }))).body.error.name).toBe('EventIdConflict');
  expect(await stored()).toEqual(before);

  const ids = [...first.body.ids, await org.publish()].toSorted();
  const arrived = () => receiver.requestsTo('/keyed').map(({ id }) => id);
  await eventually(() => expect(arrived().toSorted()).toEqual(ids));
});

it('P9: a repeated replay request uses no quota, and a refusal for quota is not kept', async () => {
  const path = `/v1/webhooks/${(await org.addEndpoint(receiver.url())).id}`;
  const replay = async () => outcome(await keyed('POST', `${path}/replay`)).slice(0, 2);
  expect(await replay()).toEqual([202, null]);
  expect(await replay()).toEqual([202, 'true']);
  expect(await org.must('GET', `${path}/replays`)).toMatchObject({ data: [{}], quota: { remaining: 1 } });

  await org.must('POST', `${path}/replay`);
  key = randomUUID();
  expect(await replay()).toEqual([429, null]);
  expect(await replay()).toEqual([429, null]);
});
