import { eventually, startReceiver, TestGodwit } from '@godwit/testing';
import { Webhook } from 'standardwebhooks';

let godwit, receiver, org;

beforeAll(async () => {
  godwit = await TestGodwit.start({ GODWIT_RETRY_SCHEDULE: '50ms', GODWIT_SECRET_OVERLAP: '6s' });
});
afterAll(() => godwit.kill());
beforeEach(async () => {
  [receiver, org] = await Promise.all([startReceiver(), godwit.api.newOrganization()]);
});
afterEach(() => receiver.close());

const ids = () => receiver.requests.map(({ id }) => id);
const patch = ({ id }, fields) => org.must('PATCH', `/v1/webhooks/${id}`, fields);
const delivered = async () => {
  const id = await org.publish();
  await eventually(() => expect(ids()).toContain(id));
  return receiver.requests.find((request) => request.id === id);
};
const verifies = (secret, { body, headers }) => {
  try {
    return Boolean(new Webhook(secret).verify(body, headers));
  } catch {
    return false;
  }
};

it('D2: after a rotation both secrets sign until the overlap ends, and at most five are valid', async () => {
  const endpoint = await org.addEndpoint(receiver.url());
  const rotate = () => org.call('POST', `/v1/webhooks/${endpoint.id}/rotate-secret`);
  const answers = await Promise.all([1, 2, 3, 4, 5].map(rotate));
  expect(answers.filter(({ status }) => status !== 200).map(({ status, body }) => [status, body.error.name])).toEqual([
    [422, 'WebhookTooManySecrets'],
  ]);

  const secrets = [endpoint.secret, ...answers.flatMap(({ body }) => body.secret ?? [])];
  const valid = (request) => secrets.filter((secret) => verifies(secret, request));
  expect(valid(await delivered())).toEqual(secrets);
  const { secret_hint: hint } = await org.must('GET', `/v1/webhooks/${endpoint.id}`);
  await eventually(async () => expect(valid(await delivered()).map((secret) => secret.slice(-4))).toEqual([hint]));
  expect((await rotate()).status).toBe(200);
});

it('sends custom headers, signs with an imported secret, and shows and stores neither in the clear', async () => {
  const secret = `whsec_${Buffer.alloc(24, 7).toString('base64')}`;
  const endpoint = await org.addEndpoint(receiver.url(), { secret, headers: { 'X-Token': 'hunter2' } });
  const request = await delivered();
  expect([request.headers['x-token'], verifies(secret, request)]).toEqual(['hunter2', true]);

  const test = await org.must('POST', `/v1/webhooks/${endpoint.id}/test`);
  expect([endpoint.headers, test.request_headers['X-Token']]).toEqual([{ 'X-Token': '********' }, '********']);
  expect(JSON.stringify(await godwit.sql('SELECT * FROM gateway.endpoints'))).not.toContain('hunter2');
  await patch(endpoint, { headers: null });
  expect((await delivered()).headers).not.toHaveProperty('x-token');
});

it('sends the password of a URL, shows and stores a mask, and takes the mask back for the same host and user', async () => {
  const urlWith = (login, path = '/') => receiver.url(path).replace('//', `//${login}@`);
  const login = async () => atob((await delivered()).headers.authorization.slice('Basic '.length));
  const endpoint = await org.addEndpoint(urlWith('me:hunter2'));
  expect([endpoint.url, await login()]).toEqual([urlWith('me:********'), 'me:hunter2']);
  expect(JSON.stringify(await godwit.sql('SELECT * FROM gateway.endpoints'))).not.toContain('hunter2');
  for (const url of [endpoint.url, urlWith('me:hunter2')])
    expect(await org.all('/v1/webhooks', { url })).toMatchObject([{ id: endpoint.id, url: endpoint.url }]);

  const resets = () => godwit.sql(`SELECT reset_version FROM gateway.endpoints WHERE id = '${endpoint.id}'`);
  for (const url of [endpoint.url, urlWith('me:hunter2')]) await patch(endpoint, { url });
  expect(await resets()).toEqual([{ reset_version: 1 }]);
  await patch(endpoint, { url: urlWith('me:********', '/moved') });
  expect([await login(), receiver.requests.at(-1).path]).toEqual(['me:hunter2', '/moved']);

  const refusals = [
    await org.call('PATCH', `/v1/webhooks/${endpoint.id}`, { url: urlWith('you:********') }),
    await org.call('PATCH', `/v1/webhooks/${endpoint.id}`, { url: 'http://me:********@127.0.0.1:1/' }),
    await org.call('POST', '/v1/webhooks', { url: endpoint.url, events: ['*'] }),
  ];
  for (const { body } of refusals) expect(body.error.message).toMatch(/^url: holds the mask/);

  expect((await patch(endpoint, { url: urlWith('token') })).url).toBe(urlWith('********'));
  expect(await login()).toBe('token:');
  await eventually(async () => expect(await org.attempts(endpoint)).toHaveLength(3));
  expect(JSON.stringify(await org.attempts(endpoint))).not.toMatch(/hunter2|token/);
});

it.each([
  { 'Webhook-Id': 'a' },
  { 'content-length': '1' },
  { 'a b': 'c' },
  { a: 'b\r\nc: d' },
  { a: '1', A: '2' },
  { a: '********' },
])('refuses the custom headers %j', async (headers) => {
  const { status, body } = await org.call('POST', '/v1/webhooks', { url: receiver.url(), events: ['*'], headers });
  expect([status, body.error.param]).toEqual([422, expect.stringMatching(/^headers/)]);
});

it('H1: only active and paused can be written', async () => {
  const { id } = await org.addEndpoint(receiver.url());
  const { status, body } = await org.call('PATCH', `/v1/webhooks/${id}`, { status: 'degraded' });
  expect([status, body.error.param]).toEqual([422, 'status']);
});

it('H6, D8: a paused endpoint gets no events and no retry, and neither a test nor a new URL resumes it', async () => {
  const answer = Promise.withResolvers();
  receiver.answer('/', () => answer.promise);
  const endpoint = await org.addEndpoint(receiver.url());
  const first = await delivered();
  expect((await patch(endpoint, { status: 'paused' })).status).toBe('paused');
  answer.resolve(500);
  await org.publish();
  await eventually(async () => expect(await org.attempts(endpoint)).toHaveLength(1));
  await eventually(async () => expect(await godwit.sql('SELECT FROM scheduler.deliveries')).toEqual([]));

  await patch(endpoint, { url: receiver.url('/new') });
  const test = await org.must('POST', `/v1/webhooks/${endpoint.id}/test`);
  expect((await org.must('GET', `/v1/webhooks/${endpoint.id}`)).status).toBe('paused');
  await org.publish();
  expect((await patch(endpoint, { status: 'active' })).status).toBe('active');
  const last = await delivered();
  expect(ids()).toEqual([first.id, test.request_headers['webhook-id'], last.id]);
});

it.each([
  [['a.*', 'b.c'], undefined, 'b.c'],
  [['*'], {}, 'webhook.test'],
  [['b.c'], { event_type: 'x.y' }, 'x.y'],
])('H8: a test of an endpoint for %j, asked with %j, is a signed %s that is not logged', async (events, body, type) => {
  const endpoint = await org.addEndpoint(receiver.url(), { events: [...events, 'thing.*'] });
  const test = await org.must('POST', `/v1/webhooks/${endpoint.id}/test`, body);

  const [request] = receiver.requests;
  expect(test).toMatchObject({ status: 'delivered', response_status_code: 204, request_body: request.body.toString() });
  expect(request.headers).toMatchObject({ ...test.request_headers, 'webhook-test': 'true' });
  expect(new Webhook(endpoint.secret).verify(request.body, request.headers)).toEqual({
    type,
    timestamp: expect.any(String),
    data: {},
  });
  const { id } = await delivered();
  await eventually(async () => expect(await org.attempts(endpoint)).toMatchObject([{ event_id: id }]));
});

it('H8: a test that fails is a 200 that says why', async () => {
  receiver.answer('/', (_request, response) => void response.writeHead(503).end('busy'));
  const { id } = await org.addEndpoint(receiver.url());
  expect(await org.must('POST', `/v1/webhooks/${id}/test`)).toMatchObject({
    status: 'failed',
    response_status_code: 503,
    response_body: 'busy',
    error: expect.stringContaining('503'),
  });
});
