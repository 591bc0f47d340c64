import { createHmac } from 'node:crypto';
import { once } from 'node:events';
import { connect, createServer } from 'node:net';
import { questions, topics } from '@godwit/contracts';
import { Cluster, readBatchesToEnd } from '@godwit/kafka';
import { Asker, readSettings } from '@godwit/runtime';
import { eventually, GodwitProcess, startReceiver, TestGodwit } from '@godwit/testing';
import { freePort } from '@godwit/servers';

const NEW_KEY = 'new-key-'.repeat(4);
const WRONG_KEY = /GODWIT_ENCRYPTION_KEY does not open the stored secrets/;
const QUESTION = { organizationId: 'a', endpointId: 'whk_1', order: 'asc', limit: 1 };
let godwit, receiver, dispatcher;

beforeAll(async () => {
  [godwit, receiver] = await Promise.all([
    TestGodwit.start({ GODWIT_LOG_LEVEL: 'info' }, ['gateway', 'attempt-ledger']),
    startReceiver(),
  ]);
  dispatcher = new GodwitProcess({ ...godwit.settings, GODWIT_PORT: String(await freePort()) }, ['dispatcher']);
});
afterAll(() => Promise.all([godwit.kill(), dispatcher.kill(), receiver.close()]));

const urlWith = (password) => receiver.url().replace('//', `//me:${password}@`);

function signatures({ id, headers, body }, secrets) {
  const sign = (secret) =>
    createHmac('sha256', Buffer.from(secret.slice('whsec_'.length), 'base64'))
      .update(`${id}.${headers['webhook-timestamp']}.${body}`)
      .digest('base64');
  return secrets.map((secret) => `v1,${sign(secret)}`).join(' ');
}

it('answers an internal question only to a caller with the internal key', async () => {
  async function ask(key) {
    const asker = new Asker({ ...readSettings(godwit.settings), internalKey: key });
    return asker.ask(questions.listAttempts, QUESTION).finally(() => asker.onApplicationShutdown());
  }
  await eventually(async () => expect(await ask(godwit.settings.GODWIT_INTERNAL_KEY)).toEqual([]));
  for (const key of ['', godwit.settings.GODWIT_ADMIN_KEY]) await expect(ask(key)).rejects.toThrow('UNAUTHENTICATED');
});

it('asks on a new connection once the old one has gone silent', async () => {
  const settings = readSettings(godwit.settings);
  const sockets = [];
  const relay = createServer((socket) => {
    const ledger = connect(Number(settings.ledgerAddress.split(':')[1]), '127.0.0.1');
    sockets.push(socket, ledger);
    for (const each of [socket, ledger]) each.on('error', () => undefined);
    socket.pipe(ledger).pipe(socket);
  });
  await once(relay.listen(0, '127.0.0.1'), 'listening');
  const asker = new Asker({ ...settings, ledgerAddress: `127.0.0.1:${relay.address().port}` });
  const answered = () => eventually(async () => expect(await asker.ask(questions.listAttempts, QUESTION)).toEqual([]));
  try {
    await answered();
    for (const socket of sockets) socket.unpipe();
    await answered();
  } finally {
    asker.onApplicationShutdown();
    relay.close();
    for (const socket of sockets) socket.destroy();
  }
});

it('changes the encryption key without a wrong or lost delivery, and starts with no other', async () => {
  const oldKey = godwit.settings.GODWIT_ENCRYPTION_KEY;
  const org = await godwit.api.newOrganization();
  const endpoint = await org.addEndpoint(urlWith('hunter2'), { headers: { 'x-token': 'hidden' } });
  const rotate = () =>
    org.call('POST', `/v1/webhooks/${endpoint.id}/rotate-secret`, undefined, { 'idempotency-key': 'k' });
  const { secret } = (await rotate()).body;
  await org.must('DELETE', `/v1/webhooks/${(await org.addEndpoint(receiver.url('/deleted'))).id}`);
  await dispatcher.start();

  await godwit.stop();
  godwit.settings.GODWIT_ENCRYPTION_KEY = NEW_KEY;
  await expect(godwit.start()).rejects.toThrow(WRONG_KEY);
  godwit.settings.GODWIT_ENCRYPTION_KEY_PREVIOUS = oldKey;
  await godwit.start();
  await eventually(() => expect(godwit.output).toContain('GODWIT_ENCRYPTION_KEY_PREVIOUS can be removed'));

  // This dispatcher was forgotten, and has only the old key.
  const id = await org.publish();
  await eventually(() => expect(dispatcher.output).toContain('Deliveries are held back'));
  expect(await dispatcher.isReady()).toBe(false);
  await dispatcher.stop();
  dispatcher.output = '';
  await expect(dispatcher.start()).rejects.toThrow(WRONG_KEY);
  expect(receiver.requests).toEqual([]);

  await godwit.stop();
  delete godwit.settings.GODWIT_ENCRYPTION_KEY_PREVIOUS;
  dispatcher.settings.GODWIT_ENCRYPTION_KEY = NEW_KEY;
  await Promise.all([godwit.start(), dispatcher.start()]);
  await eventually(() => expect(receiver.requests).toMatchObject([{ id, headers: { 'x-token': 'hidden' } }]));
  const [request] = receiver.requests;
  expect(request.headers['webhook-signature']).toBe(signatures(request, [secret, endpoint.secret]));
  expect(request.headers.authorization).toBe(`Basic ${btoa('me:hunter2')}`);
  expect((await rotate()).body).toEqual({ secret });
  for (const key of [oldKey, NEW_KEY]) expect(godwit.output + dispatcher.output).not.toContain(key);
}, 180_000);

it('encrypts at start a password that 0.1.0 left in a URL, in the table and in Kafka', async () => {
  const org = await godwit.api.newOrganization();
  const { id } = await org.addEndpoint(receiver.url());
  await godwit.stop();
  await godwit.sql(`UPDATE gateway.endpoints SET url = '${urlWith('hunter3')}' WHERE id = '${id}'`);
  await godwit.start();
  expect((await org.must('GET', `/v1/webhooks/${id}`)).url).toBe(urlWith('********'));
  await org.must('POST', `/v1/webhooks/${id}/test`);
  expect(receiver.requests.at(-1).headers.authorization).toBe(`Basic ${btoa('me:hunter3')}`);

  const cluster = await Cluster.visit(readSettings(godwit.settings));
  const facts = [];
  const from = new Map([[cluster.partitionOf(org.id), 0]]);
  await readBatchesToEnd(cluster, topics.endpoints, from, AbortSignal.timeout(30_000), ({ records }) => {
    facts.push(...records.flatMap((record) => record.facts));
  }).finally(() => cluster.onApplicationShutdown());
  expect(facts.at(-1)).toMatchObject({ endpointId: id, version: 2, url: urlWith('********') });
  expect(JSON.stringify([facts, await godwit.sql('SELECT * FROM gateway.endpoints')])).not.toContain('hunter');
});
