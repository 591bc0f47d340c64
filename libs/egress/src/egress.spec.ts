import { execFile } from 'node:child_process';
import { subscribe, unsubscribe } from 'node:diagnostics_channel';
import { once } from 'node:events';
import { connect, createServer } from 'node:net';
import { promisify } from 'node:util';
import { Worker } from 'node:worker_threads';
import { gzipSync } from 'node:zlib';
import { createAuthority, eventually, startReceiver } from '@godwit/testing';
import { Webhook } from 'standardwebhooks';
import { Egress, newSecret, signingKey, targetOf } from './index.ts';

const secret = newSecret();
const body = Buffer.from('{"type":"a.b","data":{"n":9007199254740993,"s":"Zoë 東京 🐦\\u0000"}}');
const loopback = ['127.0.0.0/8', '::1/128'];
let authority, egress, receiver, cleanUps, sockets;

const noteSocket = ({ socket }) => sockets.push(socket);
const openSockets = () => sockets.filter((socket) => !socket.destroyed);
const resolveTo = (addresses) => async () => ({ addresses, ttlMs: 0 });
const raw = (text) => (_, response) => void response.socket.end(text);

function closedLater(resource) {
  cleanUps.push(() => resource.close());
  return resource;
}

function useEgress(options) {
  const defaults = { allowNetworks: loopback, ca: authority.ca, resolve: resolveTo(['127.0.0.1']) };
  egress = closedLater(new Egress({ ...defaults, ...options }));
}

function send(url = receiver.url(), more = {}) {
  return egress.send({
    target: targetOf(url),
    id: 'evt_1',
    body,
    keys: [signingKey(secret)],
    timeoutMs: 30_000,
    ...more,
  });
}

beforeAll(async () => {
  authority = await createAuthority();
});

beforeEach(async () => {
  [cleanUps, sockets] = [[], []];
  subscribe('net.client.socket', noteSocket);
  receiver = closedLater(await startReceiver());
  useEgress();
});

afterEach(async () => {
  unsubscribe('net.client.socket', noteSocket);
  for (const cleanUp of cleanUps) await cleanUp();
});

describe('the request', () => {
  it.each(['HTTP', 'TLS'])('D1, D2: is a POST that each secret verifies, over %s', async (transport) => {
    if (transport === 'TLS') receiver = closedLater(await startReceiver({ tls: await authority.issue() }));
    receiver.answer('/hooks?a=1', (_, response) => void response.end(response.req.method));
    const secrets = [secret, newSecret()];

    const result = await send(receiver.url('/hooks?a=1#b'), { keys: secrets.map(signingKey), headers: ['x-a', 'b'] });

    expect(result).toEqual({ kind: 'succeeded', statusCode: 200, response: 'POST', durationMs: expect.any(Number) });
    const [{ headers, body: received, id }] = receiver.requests;
    expect([id, received.equals(body)]).toEqual(['evt_1', true]);
    expect(headers).toMatchObject({ 'content-type': 'application/json', 'user-agent': 'Godwit', 'x-a': 'b' });
    for (const each of secrets) expect(new Webhook(each).verify(received, headers)).toMatchObject({ type: 'a.b' });
    expect(() => new Webhook(newSecret()).verify(received, headers)).toThrow();
  });

  it('carries the password of its URL as Basic authorization, which is not logged', async () => {
    const url = receiver.url().replace('//', '//zoë:p%40ss%@');
    await send(url);
    expect(receiver.requests[0].headers.authorization).toBe(`Basic ${Buffer.from('zoë:p@ss%').toString('base64')}`);
    expect(targetOf(url).loggedUrl).toBe(receiver.url().replace('//', '//zo%C3%AB@'));
  });

  it('is not sent with a line break in a header', async () => {
    const result = await send(receiver.url(), { headers: ['x-a', 'b\r\nx-c: d'] });
    expect(result).toMatchObject({ kind: 'failed', reason: 'A request header is not valid' });
    expect(receiver.requests).toEqual([]);
  });
});

describe('the answer', () => {
  it.each([302, 307, 400, 410, 429, 500])('D4: %d is a failure, and is not followed', async (statusCode) => {
    receiver.answer('/', (_, response) =>
      response.writeHead(statusCode, { location: '/b', 'retry-after': 7 }).end('No'),
    );
    const failed = { kind: 'failed', failure: 'http_status', statusCode, response: 'No', retryAfter: '7' };
    expect(await send()).toMatchObject(failed);
    expect(receiver.requests).toHaveLength(1);
  });

  it.each([
    ['a 100', 'HTTP/1.1 100 Continue\r\n\r\nHTTP/1.1 200 OK\r\n\r\nok', { kind: 'succeeded', response: 'ok' }],
    ['a 103', 'HTTP/1.1 103 Hints\r\n\r\nHTTP/1.1 500 No\r\n\r\n', { kind: 'failed', statusCode: 500 }],
    ['only a 102', 'HTTP/1.1 102 Wait\r\n\r\n', { failure: 'connection', statusCode: null }],
    ['a 101', 'HTTP/1.1 101 X\r\nconnection: upgrade\r\nupgrade: x\r\n\r\n', { failure: 'connection' }],
    ['a cut body', 'HTTP/1.1 200 OK\r\ncontent-length: 9\r\n\r\nok', { kind: 'succeeded', response: 'ok' }],
    ['a broken header', 'HTTP/1.1 200 OK\r\nnot a header\r\n\r\n', { kind: 'succeeded', response: undefined }],
    ['huge headers', `HTTP/1.1 200 OK\r\na: ${'b'.repeat(40_000)}\r\n\r\n`, { kind: 'succeeded' }],
    ['another protocol', '220 mail ready\r\n', { failure: 'connection', reason: 'The answer was not valid HTTP' }],
  ])('D4: the final status line decides, with %s', async (_, text, result) => {
    receiver.answer('/', raw(text));
    expect(await send()).toMatchObject(result);
    expect(receiver.requests).toHaveLength(1);
  });

  it.each([
    ['a NUL', Buffer.from('a\0b')],
    ['gzip', gzipSync('ok')],
    ['bytes that are not UTF-8', Buffer.from([0xff, 0xfe, 0x41])],
    ['a long text', Buffer.from('é'.repeat(5000))],
  ])('is kept up to 1,024 bytes when it holds %s', async (_, bytes) => {
    receiver.answer('/', (_, response) => response.end(bytes));
    expect(await send()).toMatchObject({ kind: 'succeeded', response: bytes.subarray(0, 1024).toString() });
  });

  it('D4: a body without end is read up to a cap', async () => {
    receiver.answer('/', (_, response) => {
      const pour = () => response.write('x'.repeat(100_000));
      response.on('drain', pour);
      pour();
    });
    expect(await send(receiver.url(), { timeoutMs: 600_000 })).toMatchObject({ response: 'x'.repeat(1024) });
    await eventually(() => expect(receiver.openConnections).toBe(0));
  });

  it('D4: a body that trickles is read until the deadline', async () => {
    receiver.answer('/', (_, response) => {
      const drip = setInterval(() => response.write('x'), 100);
      response.on('close', () => clearInterval(drip)).write('x');
    });
    expect(await send(receiver.url(), { timeoutMs: 2000 })).toMatchObject({ kind: 'succeeded', statusCode: 200 });
    await eventually(() => expect(receiver.openConnections).toBe(0));
  });
});

describe('the deadline', () => {
  const timedOut = { kind: 'failed', failure: 'timeout', statusCode: null };

  it('D4: ends a request that is never answered, and its socket', async () => {
    receiver.answer('/', 'hang');
    const result = await send(receiver.url(), { timeoutMs: 300 });
    expect(result).toMatchObject(timedOut);
    expect(result.durationMs).toBeGreaterThan(250);
    expect([sockets.length, openSockets()]).toEqual([1, []]);
  });

  it.each([
    [204, 'succeeded'],
    ['hang', 'unsent'],
  ])('D12: is not held against a receiver (%s) when this process stood still', async (reply, kind) => {
    receiver.answer('/', (_, response) => {
      if (reply !== 'hang') response.writeHead(reply).end();
      setImmediate(() => Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 2100));
    });
    expect(await send(receiver.url(), { timeoutMs: 1000 })).toMatchObject({ kind });
  });

  it('covers the look-up, and a late answer dials nothing', async () => {
    const lookUp = Promise.withResolvers();
    useEgress({ resolve: () => lookUp.promise });
    const url = `http://late.test:${receiver.port}/`;
    expect(await send(url, { timeoutMs: 50 })).toMatchObject(timedOut);
    lookUp.resolve({ addresses: ['127.0.0.1'], ttlMs: 0 });
    await send(url);
    expect(sockets).toHaveLength(1);
  });

  it('covers the connect, and calls it off', async () => {
    const { port } = await startStalledReceiver('127.0.0.1', 0);
    expect(await send(`http://127.0.0.1:${port}/`, { timeoutMs: 300 })).toMatchObject(timedOut);
    expect([sockets.length, openSockets()]).toEqual([1, []]);
  });

  it('covers the TLS handshake', async () => {
    const mute = closedLater(createServer((socket) => socket.resume()));
    await once(mute.listen(0, '127.0.0.1'), 'listening');
    expect(await send(`https://127.0.0.1:${mute.address().port}/`, { timeoutMs: 300 })).toMatchObject(timedOut);
    await eventually(() => expect(openSockets()).toEqual([]));
  });
});

describe('the dial', () => {
  it.each([
    ['untrusted', async () => (await createAuthority()).issue(), /trusted authority/],
    ['expired', () => authority.issue({ expired: true }), /expired/],
    ['wrong-name', () => authority.issue({ names: ['other.test'] }), /another host name/],
  ])('D4: fails on an %s certificate, every time', async (_, issue, reason) => {
    receiver = closedLater(await startReceiver({ tls: await issue() }));
    for (const host of ['127.0.0.1', '127.0.0.1', 'localhost']) {
      const result = await send(`https://${host}:${receiver.port}/`);
      expect(result).toMatchObject({ failure: 'tls', reason: expect.stringMatching(reason) });
    }
    expect(receiver.requests).toEqual([]);
  });

  it('names the host to TLS, and resumes its session', async () => {
    receiver = closedLater(await startReceiver({ tls: await authority.issue({ names: ['hooks.test'] }) }));
    receiver.answer('/', (_, response) => {
      const { socket } = response;
      response.setHeader('connection', 'close').end(`${socket.servername} ${socket.isSessionReused()}`);
    });
    const url = `https://hooks.test:${receiver.port}/`;
    expect((await send(url)).response).toBe('hooks.test false');
    expect((await send(url)).response).toBe('hooks.test true');
  });

  it('D4: tells a missing name, a port without TLS and a closed port apart', async () => {
    useEgress({ resolve: () => Promise.reject(Object.assign(new Error(), { code: 'ENOTFOUND' })) });
    expect(await send('https://missing.test/')).toMatchObject({ failure: 'dns' });
    expect(await send(`https://127.0.0.1:${receiver.port}/`)).toMatchObject({ failure: 'tls' });
    await receiver.close();
    expect(await send()).toMatchObject({ failure: 'connection', reason: 'The connection was refused' });
  });

  it.each(['https://127.0.0.1', 'https://2130706433', 'http://localhost', 'https://inner.test', 'http://inner.test'])(
    'H9: %s is not dialled by default',
    async (start) => {
      useEgress({ allowNetworks: [] });
      const result = await send(`${start}:${receiver.port}/`);
      expect(result).toMatchObject({ failure: 'blocked_address', reason: expect.not.stringContaining('127') });
      expect(sockets).toEqual([]);
    },
  );

  it('H9: a name that has moved to a refused address since it was saved is not dialled', async () => {
    const answers = [['127.0.0.2'], ['127.0.0.1']];
    useEgress({ allowNetworks: ['127.0.0.2/32'], resolve: () => resolveTo(answers.shift())() });
    const url = `https://moves.test:${receiver.port}/`;
    expect(await egress.refusal(url)).toBeUndefined();
    expect(await send(url)).toMatchObject({ failure: 'blocked_address' });
    expect(sockets).toEqual([]);
  });

  it('H9: leaves out a refused address among good ones', async () => {
    useEgress({ allowNetworks: ['127.0.0.1/32'], resolve: resolveTo(['127.0.0.2', '127.0.0.1']) });
    expect(await send(`http://mixed.test:${receiver.port}/`)).toMatchObject({ kind: 'succeeded' });
    expect(sockets).toHaveLength(1);
  });

  it('H9: ignores a proxy in the environment', async () => {
    const proxy = closedLater(await startReceiver());
    const env = { NODE_USE_ENV_PROXY: '1', HTTP_PROXY: proxy.url(), http_proxy: proxy.url() };
    expect(await inOwnProcess(`print(await send('${receiver.url()}'));`, env)).toMatchObject([{ kind: 'succeeded' }]);
    expect([proxy.connections, receiver.connections]).toEqual([0, 1]);
  });

  it('reaches a dual-stack receiver that takes 400 ms to accept', async () => {
    const { port, accept } = await startStalledReceiver('127.0.0.1', 0);
    useEgress({ resolve: resolveTo(['127.0.0.1', '::1']) });
    setTimeout(accept, 400);
    expect(await send(`http://far.test:${port}/`)).toMatchObject({ kind: 'succeeded' });
  });

  // Only Linux has all of 127.0.0.0/8 on its loopback interface.
  (process.platform === 'linux' ? it : it.skip)('passes over addresses that hang or refuse', async () => {
    await startStalledReceiver('127.0.0.2', receiver.port);
    useEgress({ resolve: resolveTo(['127.0.0.2', '127.0.0.3', '127.0.0.1']) });
    expect(await send(`http://patchy.test:${receiver.port}/`)).toMatchObject({ kind: 'succeeded' });
    expect([sockets.length, openSockets().length]).toEqual([3, 1]);
  });

  it('D12: with no free file descriptor the request is unsent, and goes once there is one', async () => {
    const results = await inOwnProcess(`
      const { openSync, closeSync } = await import('node:fs');
      const files = [];
      try { while (files.length < 1000) files.push(openSync('/dev/null')); } catch {}
      const starved = await send('${receiver.url()}');
      files.forEach((file) => closeSync(file));
      print(starved, await send('${receiver.url()}'));`);
    expect(results).toMatchObject([{ kind: 'unsent', reason: expect.stringMatching(/EMFILE/) }, { kind: 'succeeded' }]);
  });
});

describe('connections', () => {
  it('are reused', async () => {
    for (let round = 0; round < 50; round++) await Promise.all(Array.from({ length: 20 }, () => send()));
    expect([receiver.requests.length, receiver.connections]).toEqual([1000, 20]);
  });

  it('D9: are never waited for, however many requests hang on the same host', async () => {
    receiver.answer('/a', 'hang');
    const hanging = Array.from({ length: 100 }, () => send(receiver.url('/a')));
    await eventually(() => expect(receiver.peakConcurrency('/a')).toBe(100));
    expect(await send(receiver.url('/b'))).toMatchObject({ kind: 'succeeded' });

    await egress.close();
    expect(new Set((await Promise.all([...hanging, send()])).map(({ kind }) => kind))).toEqual(new Set(['unsent']));
    expect(openSockets()).toEqual([]);
  });

  it('L1: get no second try when closed long after the request was read', async () => {
    await send();
    receiver.answer('/', (_, response) => void setTimeout(() => response.socket.destroy(), 1600));
    expect(await send()).toMatchObject({ kind: 'failed', failure: 'connection' });
    expect(receiver.requests).toHaveLength(2);
  });

  it.each(['destroy', 'resetAndDestroy'])(
    'get one more try when closed just as they are reused (%s)',
    async (close) => {
      await Promise.all([send(), send()]);
      receiver.answer('/', (_, response, nth) => (nth === 3 ? response.socket[close]() : 204));
      expect(await send()).toMatchObject({ kind: 'succeeded' });
      expect([receiver.requests.length, receiver.connections]).toEqual([4, 3]);
    },
  );

  it('get one more try when closed before the request is written', async () => {
    await send();
    const result = send();
    sockets[0].destroy();
    expect(await result).toMatchObject({ kind: 'succeeded' });
    expect([receiver.requests.length, receiver.connections]).toEqual([2, 2]);
  });

  it('get no more than that one try', async () => {
    await send();
    receiver.answer('/', (_, response) => response.socket.destroy());
    expect(await send()).toMatchObject({ failure: 'connection' });
    expect(receiver.requests).toHaveLength(3);
  });

  it('do not pile up with endpoints that come and go', async () => {
    useEgress({ maxIdle: 10 });
    for (let i = 0; i < 200; i++) await send(`http://host-${i}.test:${receiver.port}/`);
    await eventually(() => expect(receiver.openConnections).toBe(10));

    await receiver.close();
    const { idleByOrigin, idle, connections, dials } = egress.pool;
    await eventually(() => expect(idleByOrigin.size + idle.size + connections.size + dials.size).toBe(0));
  });
});

/** A receiver whose thread is blocked and whose accept queue is full, so that a connect to it hangs until `accept`. */
async function startStalledReceiver(host, wantedPort) {
  const gate = new Int32Array(new SharedArrayBuffer(4));
  const worker = new Worker(
    `const { parentPort, workerData: { gate, ...at } } = require('node:worker_threads');
     const server = require('node:http').createServer((_, response) => response.end());
     server.listen({ ...at, backlog: 1 }, () => {
       parentPort.postMessage(server.address().port);
       Atomics.wait(gate, 0, 0, 60000);
     });`,
    { eval: true, workerData: { gate, host, port: wantedPort } },
  );
  const [port] = await once(worker, 'message');
  const fillers = Array.from({ length: 4 }, () => connect(port, host).on('error', () => undefined));
  await once(fillers[0], 'connect');
  sockets = [];

  const accept = () => {
    for (const filler of fillers) filler.destroy();
    Atomics.store(gate, 0, 1);
    Atomics.notify(gate, 0);
  };
  cleanUps.push(accept, () => worker.terminate());
  return { port, accept };
}

/** Runs a script in a process that may open few files, and gives what it printed. */
async function inOwnProcess(script, env = {}) {
  const program = `
    import { Egress, targetOf } from '${new URL('index.ts', import.meta.url)}';
    const egress = new Egress({ allowNetworks: ['127.0.0.1/32'] });
    const send = (url) => egress.send({ target: targetOf(url), id: 'a', body: Buffer.from('{}'), keys: [], timeoutMs: 30000 });
    const print = (...results) => console.log(JSON.stringify(results));
    ${script}`;
  const node = [process.execPath, '--experimental-transform-types', '--input-type=module', '-e', program];
  const { stdout } = await promisify(execFile)('/bin/sh', ['-c', 'ulimit -n 200 && exec "$@"', 'sh', ...node], { env });
  return JSON.parse(stdout);
}
