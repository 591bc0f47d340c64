import { mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { inboxTopic, RawWriter } from '@godwit/kafka';
import { readSettings } from '@godwit/runtime';
import { startServers } from '@godwit/servers';
import { ApiClient, eventually, startReceiver, TestGodwit } from '@godwit/testing';

let folder, servers, godwit, inbox, receiver, org;

beforeAll(async () => {
  folder = await mkdtemp(join(tmpdir(), 'godwit-outages-'));
  servers = await startServers(folder);
  godwit = await TestGodwit.start({
    ...servers.settings,
    GODWIT_RETRY_SCHEDULE: '100ms',
    GODWIT_REQUEST_TIMEOUT: '5m',
    GODWIT_LOG_LEVEL: 'warn',
  });
  inbox = new RawWriter(readSettings(godwit.settings), inboxTopic);
});
afterAll(async () => {
  inbox.close();
  await Promise.all([godwit.kill(), servers.kafka.kill(), servers.postgres.kill()]);
  await rm(folder, { recursive: true });
});
beforeEach(async () => {
  [receiver, org] = await Promise.all([startReceiver(), godwit.api.newOrganization()]);
});
afterEach(() => receiver.close());

const ids = () => receiver.requests.map(({ id }) => id);
const ready = (expected) => eventually(async () => expect(await godwit.isReady()).toBe(expected), 60_000);
const story = async (endpoint, id) =>
  (await org.attempts(endpoint, { event_id: id })).map((each) => [each.attempt_number, each.status]).toReversed();
const failedThenDelivered = [
  [1, 'failed'],
  [2, 'delivered'],
];

function expectUnavailable({ status, headers, body }) {
  expect([status, headers.get('retry-after'), body.error.type]).toEqual([503, '1', 'service_unavailable_error']);
}

it('D12, D7: while Kafka is away calls get a 503 and change nothing; then everything goes on, with no attempt used', async () => {
  const answer = Promise.withResolvers();
  receiver.answer('/', (_request, _response, nth) => (nth === 1 ? answer.promise : 204));
  const endpoint = await org.addEndpoint(receiver.url());
  const id = await org.publish();
  await eventually(() => expect(ids()).toEqual([id]));

  await servers.kafka.kill();
  answer.resolve(204);
  const refusals = await Promise.all([
    org.call('POST', '/v1/events', org.event()),
    org.call('POST', '/v1/events', org.event({ id: 'chosen' })),
    org.call('PATCH', `/v1/webhooks/${endpoint.id}`, { url: receiver.url('/changed') }),
  ]);
  refusals.forEach(expectUnavailable);
  await ready(false);
  await servers.kafka.start();
  await ready(true);

  await org.publish({ id: 'chosen' });
  await eventually(async () => expect(await story(endpoint, id)).toEqual([[1, 'delivered']]));
  await eventually(() => expect(ids().toSorted()).toEqual(['chosen', id]));
  expect((await org.must('GET', `/v1/webhooks/${endpoint.id}`)).url).toBe(receiver.url());
});

it('D12: while PostgreSQL is away first attempts go on; then retries and the log catch up', async () => {
  receiver.answer('/', (_request, _response, nth) => (nth === 1 ? 500 : 204));
  const endpoint = await org.addEndpoint(receiver.url());

  const [publisher, customer] = await Promise.all(
    ['/v1/publisher-keys', `/v1/organizations/${org.id}/keys`].map(async (path) => {
      const client = new ApiClient(godwit.url, { authorization: `Bearer ${(await org.must('POST', path)).key}` });
      await client.must('GET', '/v1/me');
      return client;
    }),
  );

  await servers.postgres.kill();
  // An organization's key stops being trusted, at which point even a call that it may not make is a 503.
  await eventually(async () => expectUnavailable(await customer.call('GET', '/v1/organizations')));
  const { id } = await publisher.must('POST', '/v1/events', org.event());
  await eventually(() => expect(ids()).toEqual([id]));
  const keyed = await org.call('DELETE', `/v1/webhooks/${endpoint.id}`, undefined, { 'idempotency-key': 'k' });
  expect(keyed.body.error.code).toBe('E01033');
  expectUnavailable(await org.call('POST', '/v1/events', org.event({ id: 'chosen' })));
  expectUnavailable(await org.call('GET', '/v1/webhooks'));
  await ready(false);
  await servers.postgres.start();
  await ready(true);

  await eventually(async () => expect(await story(endpoint, id)).toEqual(failedThenDelivered));
  expect(ids()).toEqual([id, id]);
});

it('D7, D11: the inbox waits for PostgreSQL, outlasts Kafka, and then has lost and repeated nothing', async () => {
  await org.addEndpoint(receiver.url());
  const write = (...values) =>
    inbox.write(
      0,
      values.map((value) => ({ value: Buffer.from(value) })),
    );
  const event = (data) => JSON.stringify(org.event({ data }));
  const delivered = () => receiver.requests.map(({ body }) => JSON.parse(body).data).toSorted();
  await write(event(1));
  await eventually(() => expect(delivered()).toEqual([1]));

  await servers.postgres.kill();
  const logged = godwit.output.length;
  await write(event(2), 'no event', event(3));
  await eventually(() => expect(godwit.output.slice(logged)).toContain('The work of inbox'));
  await servers.kafka.kill();
  await servers.postgres.start();
  await servers.kafka.start();
  await ready(true);

  // With an id, since a write that fails on its old connection may have been stored.
  await eventually(() => write(JSON.stringify(org.event({ id: 'last', data: 4 }))));
  await eventually(() => expect(delivered()).toEqual([1, 2, 3, 4]), 60_000);
  await eventually(async () => {
    const status = await godwit.api.must('GET', '/v1/status');
    expect(status.services).toContainEqual(expect.objectContaining({ name: 'inbox', state: 'up', lag: 0 }));
    // A batch that is read again rejects its records again.
    expect(status.rejected_inbox_records).toBeGreaterThan(0);
  });
}, 180_000);
