import { connect } from 'node:net';
import { ApiClient, eventually, TestGodwit } from '@godwit/testing';

const MIB = 1024 * 1024;
const sockets = [];
let godwit, api, trickles;

beforeAll(async () => {
  godwit = await TestGodwit.start({}, ['gateway']);
  api = godwit.api;
  // They take ten seconds, which the other tests fill.
  trickles = [
    open('POST /v1/events HTTP/1.1\r\nx-slow: '),
    upload('/v1/organizations/slow/keys', 'content-length: 9999'),
  ];
  for (const { socket } of trickles) {
    const timer = setInterval(() => socket.write('x'), 200);
    socket.once('close', () => clearInterval(timer));
  }
});
afterAll(async () => {
  for (const socket of sockets) socket.destroy();
  await godwit.kill();
});

function open(text) {
  const client = { socket: connect(Number(godwit.settings.GODWIT_PORT), '127.0.0.1'), received: '' };
  sockets.push(client.socket);
  client.socket.on('data', (data) => (client.received += data)).on('error', () => undefined);
  client.socket.write(text);
  return client;
}

function upload(path, headers, key = godwit.settings.GODWIT_ADMIN_KEY) {
  return open(`POST ${path} HTTP/1.1\r\nhost: godwit\r\nauthorization: Bearer ${key}\r\n${headers}\r\n\r\n`);
}

const answered = (client, pattern) => eventually(() => expect(client.received).toMatch(pattern));
const event = { organization_id: 'any', type: 'a', data: 1 };

it('refuses a wrong key before any of the body is sent', async () => {
  await answered(upload('/v1/events/batch', `content-length: ${MIB}`, 'gw_wrong'), /^HTTP\/1.1 401.*"}}$/s);
});

it.each(['close', 'keep-alive'])(
  'answers a client that reads only after sending all of too large a body, with connection: %s',
  async (connection) => {
    const client = upload('/v1/events/batch', `connection: ${connection}\r\ncontent-length: ${17 * MIB}`);
    client.socket.pause();
    const failure = await new Promise((resolve) => client.socket.write(Buffer.alloc(17 * MIB), resolve));
    expect(failure).toBeFalsy();
    client.socket.resume();
    await answered(client, /^HTTP\/1.1 413.*at most 16777216 bytes/s);
  },
);

it('refuses a body of undeclared length once it passes the limit', async () => {
  const client = upload('/v1/events', 'transfer-encoding: chunked');
  client.socket.write(`${(MIB + 1).toString(16)}\r\n${'x'.repeat(MIB + 1)}\r\n`);
  await answered(client, /^HTTP\/1.1 413/);
});

it('bounds the batches under way, leaves room for single events, and gets the room back', async () => {
  const batches = Array.from({ length: 6 }, () => upload('/v1/events/batch', `content-length: ${16 * MIB}`));
  const refused = () => batches.filter(({ received }) => /^HTTP\/1.1 503.*retry-after: 1/s.test(received));
  await eventually(() => expect(refused()).toHaveLength(2));
  expect((await api.call('POST', '/v1/events', event)).status).toBe(202);
  for (const { socket } of batches) socket.destroy();
  await eventually(() => api.must('POST', '/v1/events/batch', { events: [event] }), 5000);
});

it("publishes with a new key and a chosen id while an organization's changes hold every other connection", async () => {
  const org = await api.newOrganization();
  const using = async (path) =>
    new ApiClient(godwit.url, { authorization: `Bearer ${(await api.must('POST', path)).key}` });
  const [customer, publisher] = [await using(`/v1/organizations/${org.id}/keys`), await using('/v1/publisher-keys')];
  const sessions = async (wait) =>
    (await godwit.sql(`SELECT pid FROM pg_stat_activity WHERE datname = current_database() AND ${wait}`)).map(
      ({ pid }) => pid,
    );

  const locking = godwit.sql('SELECT pg_sleep(30) FROM (SELECT FROM gateway.organizations FOR UPDATE) locked');
  locking.catch(() => undefined);
  await eventually(async () => expect(await sessions(`wait_event = 'PgSleep'`)).toHaveLength(1));
  const changes = Array.from({ length: 40 }, () => customer.call('DELETE', '/v1/webhooks/none'));
  expect((await Promise.race(changes)).status).toBe(429);
  await eventually(async () => expect(await sessions(`wait_event_type = 'Lock'`)).toHaveLength(6));

  expect((await publisher.call('POST', '/v1/events', { ...event, id: 'chosen' })).status).toBe(202);
  await godwit.sql(`SELECT pg_cancel_backend(${(await sessions(`wait_event = 'PgSleep'`))[0]})`);
  await Promise.all(changes);
});

it('refuses headers and a body that arrive a byte at a time', async () => {
  await answered(trickles[0], /^HTTP\/1.1 408/);
  await answered(trickles[1], /^HTTP\/1.1 400.*too slowly/s);
});
