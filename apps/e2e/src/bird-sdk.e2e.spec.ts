import { eventually, startReceiver, TestGodwit } from '@godwit/testing';
import {
  BirdAuthError,
  BirdBadRequestError,
  BirdClient,
  BirdConflictError,
  BirdNotFoundError,
  BirdPermissionError,
  BirdValidationError,
} from '@messagebird/sdk';

let godwit, receiver, org, bird;

const clientOf = (apiKey) => new BirdClient({ apiKey, baseUrl: godwit.url, maxRetries: 0 });
const create = (path = '/', options = {}) =>
  bird.webhooks.create({ url: receiver.url(path), events: ['thing.happened'] }, options);
const failure = (call) => call.then(undefined, (error) => [error.constructor, error.code, error.param]);

beforeAll(async () => {
  [godwit, receiver] = await Promise.all([TestGodwit.start({ GODWIT_RETRY_SCHEDULE: '1h' }), startReceiver()]);
});
afterAll(() => Promise.all([godwit.kill(), receiver.close()]));
beforeEach(async () => {
  org = await godwit.api.newOrganization();
  bird = clientOf((await org.must('POST', `/v1/organizations/${org.id}/keys`)).key);
});

it('creates, reads, changes and deletes an endpoint', async () => {
  const { secret, ...endpoint } = await create();
  expect(secret).toMatch(/^whsec_/);
  expect(await bird.webhooks.get(endpoint.id)).toEqual(endpoint);
  const change = { description: 'Orders', events: ['order.paid'], status: 'paused', filter: null };
  expect(await bird.webhooks.update(endpoint.id, change)).toMatchObject(change);
  expect(await bird.webhooks.update(endpoint.id)).toMatchObject(change);
  await bird.webhooks.delete(endpoint.id);
  expect(await failure(bird.webhooks.get(endpoint.id))).toEqual([BirdNotFoundError, 'E90002', 'id']);
});

it('pages through endpoints', async () => {
  const ids = [];
  for (const path of ['/c', '/a', '/e', '/b', '/d']) ids.push((await create(path)).id);
  expect((await Array.fromAsync(bird.webhooks.list({ limit: 2 }))).map(({ id }) => id)).toEqual(ids.toReversed());

  const query = { limit: 2, sort: 'url', order: 'asc', include_total: true };
  const first = await bird.webhooks.list(query);
  const second = await bird.webhooks.list({ ...query, starting_after: first.next_cursor });
  expect([second.total, second.data.map(({ url }) => url.at(-1))]).toEqual([5, ['c', 'd']]);
  expect((await bird.webhooks.list({ ...query, ending_before: second.prev_cursor })).data).toEqual(first.data);
});

it('tests an endpoint, and verifies what arrives with both secrets after a rotation', async () => {
  const { id, secret } = await create('/signed');
  const rotated = await bird.webhooks.rotateSecret(id);
  expect(await bird.webhooks.test(id)).toMatchObject({ status: 'delivered', response_status_code: 204 });
  const [{ body, headers }] = receiver.requestsTo('/signed');
  for (const each of [secret, rotated.secret])
    expect(bird.webhooks.unwrap(body.toString(), headers, { secret: each }).type).toBe('thing.happened');
  receiver.answer('/signed', 500);
  expect(await bird.webhooks.test(id, { event_type: 'thing.happened' })).toMatchObject({ status: 'failed' });
});

it('lists attempts, and replays through the generic request', async () => {
  receiver.answer('/failing', 500);
  const { id } = await create('/failing');
  const eventId = await org.publish();
  const [attempt] = await eventually(async () => {
    const { data } = await bird.webhooks.attempts(id, { limit: 10 });
    expect(data).toMatchObject([{ event_id: eventId, status: 'failed', response_status_code: 500 }]);
    return data;
  });
  expect((await bird.webhooks.attempts(id, { before: attempt.attempted_at })).data).toEqual([]);

  await bird.request({ method: 'POST', path: `/v1/webhooks/${id}/replay` });
  await eventually(() => expect(receiver.requestsTo('/failing').map(({ id }) => id)).toEqual([eventId, eventId]));
});

it('turns our refusals into its own errors', async () => {
  const once = { idempotencyKey: 'once' };
  expect(await create('/', once)).toEqual(await create('/', once));
  const failures = await Promise.all(
    [
      create('/other', once),
      bird.webhooks.create({ url: receiver.url(), events: [] }),
      bird.webhooks.list({ colour: 'red' }),
      bird.webhooks.list({ starting_after: 'nonsense' }),
      bird.request({ method: 'POST', path: '/v1/events', body: org.event() }),
      clientOf('gw_wrong').webhooks.list(),
    ].map(failure),
  );
  expect(failures).toEqual([
    [BirdConflictError, 'E01005', undefined],
    [BirdValidationError, 'E01001', 'events'],
    [BirdValidationError, 'E01029', 'colour'],
    [BirdBadRequestError, 'E01012', 'starting_after'],
    [BirdPermissionError, 'E90050', undefined],
    [BirdAuthError, 'E90001', undefined],
  ]);
});
