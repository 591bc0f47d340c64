import { mkdtemp, rm, writeFile } from 'node:fs/promises';
import { createRequire } from 'node:module';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { gzipSync } from 'node:zlib';
import { topics } from '@godwit/contracts';
import { Cluster, readToEnd } from '@godwit/kafka';
import { readSettings } from '@godwit/runtime';
import { createAuthority, eventually, startReceiver, TestGodwit } from '@godwit/testing';
import { Webhook } from 'standardwebhooks';

let authority, folder, godwit, receiver, org;

beforeAll(async () => {
  authority = await createAuthority();
  folder = await mkdtemp(join(tmpdir(), 'godwit-ca-'));
  await writeFile(join(folder, 'ca.pem'), authority.ca);
  godwit = await TestGodwit.start({
    GODWIT_RETRY_SCHEDULE: '50ms,50ms,50ms,50ms,50ms,50ms,50ms',
    GODWIT_REQUEST_TIMEOUT: '3s',
    GODWIT_THROTTLE_WAIT: '1h',
    GODWIT_LOG_LEVEL: 'debug',
    NODE_EXTRA_CA_CERTS: join(folder, 'ca.pem'),
  });
});
afterAll(() => Promise.all([godwit.kill(), rm(folder, { recursive: true })]));
beforeEach(async () => {
  [receiver, org] = await Promise.all([startReceiver(), godwit.api.newOrganization()]);
});
afterEach(() => receiver.close());

const arrivals = (count, at = receiver) =>
  eventually(() => {
    expect(at.requests).toHaveLength(count);
    return at.requests;
  });
const logged = (endpoint, count) =>
  eventually(async () => {
    const attempts = await org.attempts(endpoint);
    expect(attempts).toHaveLength(count);
    return attempts;
  });
const verify = ({ secret }, { body, headers }) => new Webhook(secret).verify(body, headers);
const nothingWaits = (endpoint) =>
  eventually(async () =>
    expect(await godwit.sql(`SELECT FROM scheduler.deliveries WHERE endpoint_id = '${endpoint.id}'`)).toEqual([]),
  );
const publishRaw = (data) =>
  org.must(
    'POST',
    '/v1/events',
    `{"data": ${data} ,"organization_id":"${org.id}","type":"t","timestamp":"2027-01-02T03:04:05Z"}`,
  );
const bodyWith = (data) => `{"type":"t","timestamp":"2027-01-02T03:04:05.000Z","data":${data}}`;

it('D1, D2, L1: an event arrives as one signed POST, and its attempt is logged', async () => {
  receiver.answer('/in', (_request, response) => void response.writeHead(200).end('thanks'));
  const endpoint = await org.addEndpoint(receiver.url('/in'));
  const id = await org.publish({
    type: 'email.sent',
    data: { to: 'a' },
    timestamp: '2027-01-02T05:04:05.678912+02:00',
  });

  const [request] = await arrivals(1);
  expect(request.headers).toMatchObject({ 'content-type': 'application/json', 'webhook-id': id });
  expect(request.body.toString()).toBe(
    '{"type":"email.sent","timestamp":"2027-01-02T03:04:05.678Z","data":{"to":"a"}}',
  );
  expect(verify(endpoint, request).data).toEqual({ to: 'a' });
  expect(await logged(endpoint, 1)).toEqual([
    {
      id: expect.stringMatching(/^wha_[0-9a-z]{26}$/),
      event_id: id,
      event_type: 'email.sent',
      status: 'delivered',
      url: receiver.url('/in'),
      response_status_code: 200,
      response_body: 'thanks',
      response_duration_ms: expect.any(Number),
      attempted_at: expect.stringMatching(/^\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d\.\d{3}Z$/),
      trigger: 'initial',
      attempt_number: 1,
      next_attempt_at: null,
    },
  ]);
});

it('D2: signatures verify over TLS, and a bad certificate is a logged failure', async () => {
  const good = await startReceiver({ tls: await authority.issue() });
  const bad = await startReceiver({ tls: await (await createAuthority()).issue() });
  const [trusted, untrusted] = [await org.addEndpoint(good.url()), await org.addEndpoint(bad.url())];
  await org.publish();

  expect(verify(trusted, (await arrivals(1, good))[0]).type).toBe('thing.happened');
  const [last] = await logged(untrusted, 8);
  expect(last).toMatchObject({
    status: 'failed',
    response_status_code: null,
    failure_reason: expect.stringMatching(/certificate/),
  });
  expect(bad.requests).toEqual([]);
  await Promise.all([good.close(), bad.close()]);
});

it('D3, D4: every answer but 2xx is retried with the same id and body, and a success ends the retries', async () => {
  const statuses = [301, 400, 410, 500, 202];
  receiver.answer(
    '/',
    (_request, response, nth) => void response.writeHead(statuses[nth - 1], { location: '/moved' }).end(),
  );
  const endpoint = await org.addEndpoint(receiver.url());
  const id = await org.publish();

  const attempts = (await logged(endpoint, 5)).toReversed();
  expect(attempts.map((each) => [each.attempt_number, each.trigger, each.response_status_code, each.status])).toEqual([
    [1, 'initial', 301, 'failed'],
    [2, 'retry', 400, 'failed'],
    [3, 'retry', 410, 'failed'],
    [4, 'retry', 500, 'failed'],
    [5, 'retry', 202, 'delivered'],
  ]);
  for (const [index, attempt] of attempts.slice(1).entries())
    expect(attempt.attempted_at >= attempts[index].next_attempt_at).toBe(true);
  await nothingWaits(endpoint);
  expect(receiver.requests.map((request) => [request.path, request.id])).toEqual(Array(5).fill(['/', id]));
  expect(new Set(receiver.requests.map(({ body }) => body.toString())).size).toBe(1);
  for (const request of receiver.requests) verify(endpoint, request);
});

it('R1, R5: after the eighth attempt nothing more happens, and only the failing subscriber got it again', async () => {
  receiver.answer('/broken', 500);
  const broken = await org.addEndpoint(receiver.url('/broken'));
  await org.addEndpoint(receiver.url('/sound'));
  await org.publish();

  expect((await logged(broken, 8))[0]).toMatchObject({ attempt_number: 8, next_attempt_at: null });
  await nothingWaits(broken);
  expect([receiver.requestsTo('/broken').length, receiver.requestsTo('/sound').length]).toEqual([8, 1]);
});

it('D4, R2, R3, D5: a timeout and a 429 wait longer, and hold nothing else back', async () => {
  const replies = ['hang', 429, 429, 204];
  receiver.answer('/', (_request, response, nth) => {
    if (nth === 3) response.setHeader('retry-after', '86400');
    return replies[nth - 1];
  });
  const endpoint = await org.addEndpoint(receiver.url());
  const ids = [];
  for (const count of [1, 2, 3, 4]) {
    ids.push(await org.publish());
    await arrivals(count);
  }

  const attempts = await logged(endpoint, 4);
  const [timedOut, throttled, told, delivered] = ids.map((id) => attempts.find((each) => each.event_id === id));
  const hoursOf = (attempt) => (Date.parse(attempt.next_attempt_at) - Date.parse(attempt.attempted_at)) / 3_600_000;
  expect(timedOut).toMatchObject({ response_status_code: null, failure_reason: expect.stringMatching(/time|within/i) });
  expect([timedOut, throttled].map((each) => Math.abs(hoursOf(each) - 1) < 0.21)).toEqual([true, true]);
  expect(Math.abs(hoursOf(told) - 2)).toBeLessThan(0.41);
  expect(delivered.status).toBe('delivered');
});

it.each([
  '{"n":9007199254740993,"price":1.10,"e":1E3,"z":-0}',
  '{"b":1,"10":2,"2":3,"a":4}',
  '{"s":"a\\u0000b","t":"Zoë 東京 🐦"}',
  '{\r\n\t"data": "\\"data\\": }",\n  "list": [ 1,\n 2 ]\n}',
  'null',
  '"\\ud800"',
])('D6: %j arrives byte for byte, on a retry too', async (data) => {
  receiver.answer('/', (_request, _response, nth) => (nth === 1 ? 500 : 204));
  const endpoint = await org.addEndpoint(receiver.url());
  await publishRaw(data);

  for (const request of await arrivals(2)) {
    expect(request.body.toString()).toBe(bodyWith(data));
    verify(endpoint, request);
  }
  await logged(endpoint, 2);
});

it('D6: events of the largest size arrive, are retried and are logged', async () => {
  const failed = new Set();
  receiver.answer('/', ({ id }) => (failed.has(id) ? 204 : (failed.add(id), 500)));
  const endpoint = await org.addEndpoint(receiver.url());
  const data = 'x'.repeat(1024 * 1024 - JSON.stringify(org.event({ data: '' })).length);
  await Promise.all([org.publish({ data }), org.publishMany(12, { data })]);

  for (const request of await arrivals(26)) expect(JSON.parse(request.body).data === data).toBe(true);
  await logged(endpoint, 26);
});

it("D6: GitHub's example payloads arrive verified and unchanged", async () => {
  const examples = createRequire(import.meta.url)('@octokit/webhooks-examples').flatMap((each) => each.examples);
  const endpoint = await org.addEndpoint(receiver.url());
  const published = new Map();
  for (const data of examples.map((example) => JSON.stringify(example, null, 2)))
    published.set((await publishRaw(data)).id, data);

  for (const request of await arrivals(examples.length)) {
    expect(request.body.toString() === bodyWith(published.get(request.id))).toBe(true);
    verify(endpoint, request);
  }
  await logged(endpoint, examples.length);
});

it.each([
  ['a NUL byte', Buffer.from('a\0b'), 'a\0b'],
  ['bytes that are not UTF-8', Buffer.from([0x61, 0xff, 0xfe]), 'a\ufffd\ufffd'],
  ['gzip', gzipSync('hello'), expect.any(String)],
  ['a long body', Buffer.alloc(200_000, 'x'), 'x'.repeat(1024)],
])('L1: an answer with %s is logged, and nothing is sent again', async (_name, answer, shown) => {
  receiver.answer('/', (_request, response) => void response.end(answer));
  const endpoint = await org.addEndpoint(receiver.url());
  await org.publish();

  expect(await logged(endpoint, 1)).toMatchObject([{ status: 'delivered', response_body: shown }]);
  expect(receiver.requests).toHaveLength(1);
});

it('keeps signing secrets encrypted at rest, and out of its log', async () => {
  const endpoint = await org.addEndpoint(receiver.url());
  await org.publish();
  await logged(endpoint, 1);

  const rows = await godwit.sql(`SELECT endpoints::text FROM gateway.endpoints WHERE id = '${endpoint.id}'`);
  expect(rows).toHaveLength(1);
  const cluster = await Cluster.open(readSettings(godwit.settings));
  const everything = new Map([[cluster.partitionOf(org.id), 0]]);
  await readToEnd(cluster, topics.endpoints, everything, AbortSignal.timeout(30_000), (fact) => rows.push(fact));
  cluster.onApplicationShutdown();
  expect(rows).toContainEqual(expect.objectContaining({ endpointId: endpoint.id }));
  expect(JSON.stringify(rows) + godwit.output).not.toContain(endpoint.secret.slice('whsec_'.length));
  expect(godwit.output).not.toContain(godwit.settings.GODWIT_ADMIN_KEY);
});
