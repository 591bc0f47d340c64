import { randomBytes, randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { createServer } from 'node:http';
import { eventually, newTestInstall } from '@godwit/testing';
import { Body, Controller, Module, Post } from '@nestjs/common';
import { NestFactory } from '@nestjs/core';
import { ExpressAdapter } from '@nestjs/platform-express';
import { FastifyAdapter } from '@nestjs/platform-fastify';
import express from 'express';
import Fastify from 'fastify';
import pg from 'pg';
import { Webhook } from 'standardwebhooks';
import { expressHandler, fastifyPlugin, Inbox, mountInNest, nodeHandler, Receiver } from '../index.ts';

const newSecret = () => `whsec_${randomBytes(24).toString('base64')}`;
const [secret, previousSecret] = [newSecret(), newSecret()];
const ORDINARY = '{"type":"a.b","timestamp":"2026-01-01T00:00:00Z","data":{"n":1}}';
/** Parsers refuse `__proto__`, and by default anything this long. */
const AWKWARD = `{ "data": {"n":9007199254740993,"p":1.10,"s":"a\\u0000 Zoë 東京 🐦","__proto__":{},"x":"${'x'.repeat(2 ** 20)}"}}`;
const errors = [];
let db, inbox, receiver;

beforeAll(async () => {
  const database = (await newTestInstall()).GODWIT_DATABASE_URL;
  db = new pg.Pool({ connectionString: database });
  inbox = await Inbox.open({ database, onError: (error) => errors.push(error.message) });
  receiver = new Receiver({ inbox, secrets: [secret, undefined, previousSecret] });
});
afterAll(() => Promise.all([inbox.close(), db.end()]));

function signed(body, { id = randomUUID(), key = secret, at = new Date(), ...headers } = {}) {
  const signing = {
    'webhook-id': id,
    'webhook-timestamp': String(Math.floor(at / 1000)),
    'webhook-signature': new Webhook(key).sign(id, at, body),
  };
  return { id, method: 'POST', body, headers: { 'content-type': 'application/json', ...signing, ...headers } };
}

const request = (init) => new Request('http://127.0.0.1/', { duplex: 'half', ...init });
const statusOf = async (init, to = receiver) => (await to.fetch(request(init))).status;
const storedBodies = async ({ id }) =>
  (await db.query('SELECT body FROM webhook_inbox_events WHERE id = $1', [id])).rows.map(({ body }) => body);

async function whileLocked(during) {
  const lock = await db.connect();
  await lock.query('BEGIN; LOCK webhook_inbox_ids');
  const storeWaits = () =>
    eventually(async () => {
      const sql = `SELECT FROM pg_stat_activity WHERE datname = current_database() AND wait_event_type = 'Lock'`;
      expect((await db.query(sql)).rowCount).toBe(1);
    });
  await during(storeWaits).finally(() => lock.release(true));
}

describe('on Request and Response', () => {
  it('K1: answers only after the commit', async () => {
    const sent = signed(ORDINARY);
    let status, answered;
    await whileLocked(async (storeWaits) => {
      answered = statusOf(sent).then((value) => (status = value));
      await storeWaits();
      expect(status).toBeUndefined();
    });
    expect(await answered).toBe(200);
    expect(await storedBodies(sent)).toHaveLength(1);
  });

  it('K1: a failed store answers 503, and the retry is stored', async () => {
    const sent = signed(ORDINARY);
    await db.query('ALTER TABLE webhook_inbox_events ADD CONSTRAINT broken CHECK (false) NOT VALID');
    expect(await statusOf(sent)).toBe(503);
    await db.query('ALTER TABLE webhook_inbox_events DROP CONSTRAINT broken');
    expect(await statusOf(sent)).toBe(200);
    expect(await storedBodies(sent)).toHaveLength(1);
  });

  it('K1: takes either secret during a rotation, and bytes that are not text', async () => {
    const body = Buffer.from([0, 255, 254, 0]);
    const sent = signed(body, { key: previousSecret });
    expect(await statusOf(sent)).toBe(200);
    expect(await storedBodies(sent)).toEqual([body]);
  });

  it.each([
    ['another secret', 401, () => signed(ORDINARY, { key: newSecret() })],
    ['a changed body', 401, () => ({ ...signed(ORDINARY), body: `${ORDINARY} ` })],
    ['an old signature', 401, () => signed(ORDINARY, { at: new Date(Date.now() - 600_000) })],
    ['no headers', 401, () => ({ ...signed(ORDINARY), headers: {} })],
    ['an overlong id', 400, () => signed(ORDINARY, { id: 'i'.repeat(257) })],
    ['another method', 405, () => ({ ...signed(ORDINARY), method: 'PUT' })],
  ])('K1: refuses %s with %d', async (_, status, make) => {
    const sent = make();
    expect(await statusOf(sent)).toBe(status);
    expect(await storedBodies(sent)).toEqual([]);
  });

  it('K2: skips a test delivery, but its unsigned header suppresses no real event', async () => {
    const real = signed(ORDINARY, { 'webhook-test': 'true' });
    const test = signed('{"type":"a.b","data":{}}', { 'webhook-test': 'true' });
    expect([await statusOf(real), await statusOf(test)]).toEqual([200, 200]);
    expect(await storedBodies(real)).toHaveLength(1);
    expect(await storedBodies(test)).toEqual([]);

    expect(await statusOf(signed(test.body, { id: test.id }))).toBe(200);
    expect(await storedBodies(test)).toHaveLength(1);
  });

  it('bounds a body to the byte, and what is in flight', async () => {
    const small = new Receiver({ inbox, secrets: secret, maxBodyBytes: 1000, maxBytesInFlight: 10_000 });
    expect(await statusOf(signed('x'.repeat(1001)), small)).toBe(413);
    let first;
    await whileLocked(async (storeWaits) => {
      first = statusOf(signed('x'.repeat(1000)), small);
      await storeWaits();
      expect(await statusOf(signed(ORDINARY), small)).toBe(503);
    });
    expect([await first, await statusOf(signed(ORDINARY), small)]).toEqual([200, 200]);
  });

  it('frees the room of a body that stalls or is cut off', async () => {
    const small = new Receiver({ inbox, secrets: secret, maxBodyBytes: 99, maxBytesInFlight: 9000, bodyTimeoutMs: 20 });
    const cutOff = new ReadableStream({ pull: (controller) => controller.error(new Error('reset')) });
    expect(await statusOf({ ...signed(''), body: new ReadableStream() }, small)).toBe(408);
    expect(await statusOf({ ...signed(''), body: cutOff }, small)).toBe(400);
    expect(await statusOf(signed(ORDINARY), small)).toBe(200);
  });

  it('says what to do about a body that was read already', async () => {
    const used = request(signed(ORDINARY));
    await used.json();
    const response = await receiver.fetch(used);
    expect([response.status, await response.text()]).toEqual([500, expect.stringContaining('before calling json()')]);
  });

  it('names a bad option, and never shows a secret', () => {
    expect(() => new Receiver({ inbox, secrets: undefined })).toThrow('secrets is empty');
    expect(() => new Receiver({ inbox, secrets: [secret, 'whsec_#!'] })).toThrow(/^Secret number 2 is not [\w ]+\.$/);
    expect(() => new Receiver({ inbox, secrets: secret, maxBodyBytes: NaN })).toThrow('maxBodyBytes must be');
  });
});

@Controller()
class EchoController {
  @Post('echo')
  echo(@Body() body) {
    return body;
  }
}

@Module({ controllers: [EchoController] })
class AppModule {}

async function listening(listener) {
  const server = createServer(listener).listen(0, '127.0.0.1');
  await once(server, 'listening');
  return server;
}

async function nestOn(adapter) {
  const app = await NestFactory.create(AppModule, adapter, { logger: false });
  mountInNest(app, receiver, '/webhooks');
  return app.listen(0, '127.0.0.1');
}

async function using(starting, use) {
  const server = await starting;
  const send = (init, path = '/webhooks') => fetch(`http://127.0.0.1:${server.address().port}${path}`, init);
  await use(send).finally(() => server.close().closeAllConnections());
}

const frameworks = {
  'node:http': () =>
    listening((request, response) =>
      request.url === '/echo' ? request.pipe(response) : nodeHandler(receiver)(request, response),
    ),
  Express: () =>
    listening(
      express()
        .post('/webhooks', expressHandler(receiver))
        .use(express.json())
        .post('/echo', (request, response) => response.json(request.body)),
    ),
  Fastify: async () => {
    const app = Fastify().register(fastifyPlugin(receiver, '/webhooks'));
    await app.post('/echo', (request) => request.body).listen({ host: '127.0.0.1', port: 0 });
    return app.server;
  },
  'NestJS on Express': () => nestOn(new ExpressAdapter()),
  'NestJS on Fastify': () => nestOn(new FastifyAdapter()),
};

it.each(Object.keys(frameworks))('K1: in %s it stores the exact bytes, and leaves other routes alone', (name) =>
  using(frameworks[name](), async (send) => {
    const sent = signed(AWKWARD);
    expect((await send(sent)).status).toBe(200);
    expect((await storedBodies(sent)).map(String)).toEqual([AWKWARD]);

    const forged = await send(signed(ORDINARY, { key: newSecret() }));
    expect([forged.status, await forged.text()]).toEqual([401, 'No matching signature found.']);
    expect((await send({ ...signed(''), body: Buffer.alloc(3 * 2 ** 20) })).status).toBe(413);
    expect(await (await send(signed(ORDINARY), '/echo')).json()).toEqual(JSON.parse(ORDINARY));
  }),
);

it('behind a parser it takes bytes that were kept, and otherwise says how to keep them', () => {
  const keep = (request, _, bytes) => (request.rawBody = bytes);
  const app = express()
    .post('/raw', express.raw({ type: '*/*' }), expressHandler(receiver))
    .post('/kept', express.json({ verify: keep }), expressHandler(receiver))
    .post('/parsed', express.json(), expressHandler(receiver));
  return using(listening(app), async (send) => {
    for (const path of ['/raw', '/kept']) expect((await send(signed(ORDINARY), path)).status).toBe(200);
    const response = await send(signed(ORDINARY), '/parsed');
    expect([response.status, await response.text()]).toEqual([500, expect.stringContaining('before express.json()')]);
    expect(errors.at(-1)).toContain('before express.json()');
  });
});
