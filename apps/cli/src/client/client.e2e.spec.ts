import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { freePort } from '@godwit/servers';
import { ApiClient, eventually, newTestInstall, startReceiver } from '@godwit/testing';

const MAIN = join(import.meta.dirname, '../../dist/main.js');

const started = [];
let home, settings, up, api, adminKey, receiver;

beforeAll(async () => {
  home = mkdtempSync(join(tmpdir(), 'godwit client '));
  receiver = await startReceiver();
  settings = await newTestInstall({ GODWIT_ADMIN_KEY: '', GODWIT_RETRY_SCHEDULE: '1h', GODWIT_REPLAY_LIMIT: '2' });
  up = start(['up'], settings);
  await up.prints('The admin key is in');
  adminKey = readFileSync(join(home, 'admin-key'), 'utf8').trim();
  api = new ApiClient(`http://127.0.0.1:${settings.GODWIT_PORT}`, { authorization: `Bearer ${adminKey}` });
});
afterAll(async () => {
  await Promise.all(started.map((run) => run.stop('SIGKILL')));
  await receiver.close();
  rmSync(home, { recursive: true });
});

/** With no setting but the data folder, unless it is given some. */
function start(args, env = {}) {
  const child = spawn(process.execPath, [MAIN, ...args], {
    env: { PATH: process.env.PATH, GODWIT_HOME: home, ...env },
  });
  const run = {
    stdin: child.stdin.on('error', () => undefined),
    stdout: '',
    stderr: '',
    ended: once(child, 'close').then(([code]) => Object.assign(run, { code })),
    prints: (text) => eventually(() => expect(run.stdout + run.stderr).toContain(text), 60_000),
    stop: (signal) => (child.kill(signal), run.ended),
    rows: () => run.stdout.trim().split('\n').map(JSON.parse),
  };
  for (const name of ['stdout', 'stderr']) child[name].setEncoding('utf8').on('data', (text) => (run[name] += text));
  started.push(run);
  return run;
}

function godwit(args, { env, input = '' } = {}) {
  const run = start(args, env);
  run.stdin.end(input);
  return run.ended;
}

async function subscriber() {
  const organization = await api.newOrganization();
  const path = `/${organization.id}`;
  const endpoint = await organization.addEndpoint(receiver.url(path));
  const received = () => receiver.requestsTo(path).map(({ body }) => /"data":(.*)}$/s.exec(body.toString())[1]);
  /** A last event shows that everything before it has been read. */
  const expectOnce = async (data) => {
    await organization.publish({ data: 'end' });
    await eventually(() => expect(received().sort()).toEqual([...data.map(String), '"end"'].sort()));
    await eventually(() => organization.all('/v1/events').then(ofLength(data.length + 1)));
  };
  return { organization, endpoint, path, received, expectOnce, org: ['--org', organization.id] };
}

const ofLength = (length) => (rows) => (expect(rows).toHaveLength(length), rows);
const numbers = (count) => Array.from({ length: count }, (_, index) => index + 1);
const linesOf = (data) => data.map((each) => `{"type":"a.b","data":${each}}\n`).join('');
const adviceOf = ({ stderr }) => /--idempotency-key \S+ --from-line \d+/.exec(stderr)[0].split(' ');

describe('publish', () => {
  it('D6: sends one event, for the only organization, with its data as written', async () => {
    const { expectOnce } = await subscriber();
    const data = '{"n": 9007199254740993,\n"price":1.10}';
    const run = await godwit(['publish', '--type', 'a.b', '--data', data, '--json']);
    expect(run.rows()).toEqual([{ id: expect.stringMatching(/^whe_/) }]);
    await expectOnce([data]);
  });

  it('stops at a bad line of a long file, says what is published, and goes on from there', async () => {
    const { org, expectOnce } = await subscriber();
    const file = join(home, 'events.jsonl');
    const good = linesOf(numbers(1200));
    writeFileSync(file, good.replace('"a.b","data":1100}', '"a b","data":1100}').replace('"data":1150}', '"data'));

    const first = await godwit(['publish', file, ...org]);
    expect(first.code).toBe(1);
    expect(first.stderr).toMatch(
      /Line 1100: type: must be.*\n.*1,099 events, from lines 1 to 1099\nNot published: line 1100 /,
    );
    writeFileSync(file, good);
    const second = await godwit(['publish', file, ...org, ...adviceOf(first), '--json']);
    expect([second.code, second.rows()[0].published]).toEqual([0, 101]);
    await expectOnce(numbers(1200));
  });

  it.each(['SIGKILL', 'SIGINT'])('D11: repeats nothing when it is run again after a %s', async (signal) => {
    const { org, received, expectOnce } = await subscriber();
    const first = start(['publish', ...org]);
    first.stdin.write(linesOf([1, 2]));
    await eventually(() => expect(received()).toHaveLength(2));
    await first.stop(signal);
    expect(first.code).toBe(signal === 'SIGINT' ? 130 : null);

    const key = /--idempotency-key \S+/.exec(first.stderr)[0].split(' ');
    expect((await godwit(['publish', ...org, ...key], { input: linesOf([1, 2, 3]) })).code).toBe(0);
    // Without the key, the same content is new.
    await godwit(['publish', ...org], { input: linesOf([1]) });
    await expectOnce([1, 2, 3, 1]);
  });

  it('D11: tries again after a 503 for a batch that was stored, and names lines whose answer never came', async () => {
    const { organization, org, received, expectOnce } = await subscriber();
    receiver.answer('/v1/events/batch', async ({ body }, response, nth) => {
      const { status, text } = await organization.call('POST', '/v1/events/batch', body);
      if (nth === 2) response.writeHead(status).end(text);
      return nth === 1 ? 503 : undefined;
    });
    const first = start(['publish', ...org], { GODWIT_URL: receiver.url(), GODWIT_API_KEY: 'gw_of_a_proxy' });
    first.stdin.write(linesOf([1, 2]));
    await eventually(() => expect(receiver.requestsTo('/v1/events/batch')).toHaveLength(2));
    first.stdin.write(linesOf([3, 4]));
    await eventually(() => expect(received()).toHaveLength(4));
    await first.stop('SIGINT');
    expect(first.stderr).toMatch(/lines 1 to 2\nNot certain: +lines 3 to 4\nNot published: line 5 /);

    await godwit(['publish', ...org, ...adviceOf(first)], { input: linesOf(numbers(5)) });
    await expectOnce(numbers(5));
  });
});

it('manages an endpoint, and shows what its receiver says as plain text', async () => {
  const organization = await api.newOrganization();
  const { key } = await api.must('POST', `/v1/organizations/${organization.id}/keys`, {});
  const env = { GODWIT_URL: `${api.url}/`, GODWIT_API_KEY: key };
  receiver.answer('/rude', (_, response) => void response.writeHead(500).end('\x1b[2J\x9b1A\u202egone'));

  const created = await godwit(['webhooks', 'create', receiver.url('/rude'), '--events', 'a.*, b', '--json'], { env });
  const [{ id, events }] = created.rows();
  expect(events).toEqual(['a.*', 'b']);
  const event = await organization.publish({ type: 'b' });
  await eventually(() => organization.attempts({ id }).then(ofLength(1)));

  const runs = await Promise.all(
    [['webhooks', 'test', id], ['attempts'], ['attempts', '--json']].map((args) => godwit(args, { env })),
  );
  expect(runs.map(({ code }) => code)).toEqual([4, 0, 0]);
  for (const { stdout } of runs) expect(stdout).toMatch(/^[ -~\n]*gone[ -~\n]*$/);
  expect((await godwit(['events', '--state', 'pending'], { env })).stdout).toMatch(
    new RegExp(`${event} +pending +b\n`),
  );
  expect((await godwit(['webhooks', 'delete', id], { env })).code).toBe(0);
  expect(await godwit(['webhooks'], { env })).toMatchObject({ code: 0, stdout: '', stderr: 'No endpoints.\n' });
});

it('follows the log, with an attempt that ends after a newer one', async () => {
  const { organization, path, org, received } = await subscriber();
  const slow = Promise.withResolvers();
  receiver.answer(path, (_request, _response, nth) => (nth === 1 ? slow.promise : 204));
  const run = start(['attempts', '--follow', '--json', ...org]);
  const older = await organization.publish();
  await eventually(() => expect(received()).toHaveLength(1));
  const newer = await organization.publish();
  await run.prints(newer);
  slow.resolve(204);
  await run.prints(older);
  await run.stop('SIGINT');
  expect(run.rows().map((row) => row.event_id)).toEqual([newer, older]);
});

it('P4, P8: replays to the end, and says when the cap was reached or the endpoint is paused', async () => {
  const { organization, endpoint, path, org } = await subscriber();
  receiver.answer(path, 500);
  await organization.publishMany(3);
  await eventually(() => organization.attempts(endpoint).then(ofLength(3)));
  receiver.answer(path, 204);
  const replay = () => godwit(['replay', '--since', '6h', '--json', ...org]);

  const capped = await replay();
  expect([capped.code, capped.rows()[0].delivered]).toEqual([4, 2]);
  expect(capped.stderr).toContain('The cap of 2 events was reached');
  const rest = await replay();
  expect([rest.code, rest.rows()[0].delivered]).toEqual([0, 1]);

  await godwit(['webhooks', 'pause', endpoint.id, ...org]);
  expect(await replay()).toMatchObject({ code: 4, stderr: expect.stringContaining('The endpoint is paused') });
  expect(await organization.finishedReplays(endpoint)).toHaveLength(2);
});

it('listens on an endpoint of its own, refuses what is not signed, and leaves nothing behind', async () => {
  const organization = await api.newOrganization();
  const port = String(await freePort());
  const listen = async () => {
    const run = start(['listen', '--org', organization.id, '--port', port, '--json']);
    return run.prints('Listening').then(() => run);
  };
  await (await listen()).stop('SIGKILL');
  const run = await listen();
  expect(await organization.all('/v1/webhooks')).toHaveLength(1);

  expect((await fetch(`http://127.0.0.1:${port}`, { method: 'POST', body: '{}' })).status).toBe(401);
  const id = await organization.publish();
  await run.prints(id);
  expect((await run.stop('SIGINT')).code).toBe(0);
  expect(run.rows()).toMatchObject([{ verified: false }, { id, verified: true }]);
  expect(await organization.all('/v1/webhooks')).toEqual([]);
});

it('reports the status', async () => {
  const { code, stdout } = await godwit(['status']);
  expect(stdout).toMatch(/dispatcher +up/);
  expect(code).toBe(0);
});

it('changes, pauses and resumes an endpoint, and drops a header only when told to', async () => {
  const { organization, endpoint, org } = await subscriber();
  const run = async (command, ...args) => (await godwit(['webhooks', command, endpoint.id, ...org, ...args])).code;
  const stored = () => organization.must('GET', `/v1/webhooks/${endpoint.id}`);

  expect([await run('update', '--header', 'A: 1'), await run('update', '--header', 'B: 2')]).toEqual([0, 2]);
  expect(Object.keys((await stored()).headers)).toEqual(['A']);
  expect(await run('update', '--header', 'B: 2', '--replace-headers')).toBe(0);
  expect([await run('pause'), (await stored()).status]).toEqual([0, 'paused']);
  expect([await run('resume'), (await stored()).status]).toEqual([0, 'active']);
  expect(Object.keys((await stored()).headers)).toEqual(['B']);
});

it("does not take another server's 204 for a publication", async () => {
  const env = { GODWIT_URL: receiver.url('/stranger'), GODWIT_API_KEY: 'gw_any' };
  const run = await godwit(['publish', '--org', 'a'], { env, input: linesOf([1]) });
  expect(run).toMatchObject({ code: 1, stderr: expect.stringContaining('check GODWIT_URL') });
});

it.each([
  [['attempts', '--since', 'lunch'], 2, 'Give an age'],
  [['webhooks'], 2, 'Name the organization with --org'],
  [['publish', 'missing.jsonl'], 2, 'Cannot read missing.jsonl'],
  [['webhooks', 'show', 'whk_none', '--org', 'nobody'], 1, 'endpoint'],
])('answers %j with exit code %i and no stack', async (args, code, message) => {
  // With several organizations, none is the obvious one.
  await Promise.all([api.newOrganization(), api.newOrganization()]);
  const run = await godwit(args);
  expect(run).toMatchObject({ code, stdout: '', stderr: expect.stringContaining(message) });
  expect(run.stderr).not.toMatch(/^\s+at /m);
});

it('sends the stored key neither to GODWIT_URL nor to whoever takes the port of a dead install', async () => {
  const elsewhere = await godwit(['status'], { env: { GODWIT_URL: receiver.url() } });
  expect([elsewhere.code, receiver.requestsTo('/v1/status')]).toEqual([2, []]);

  const { org } = await subscriber();
  const follower = start(['attempts', '--follow', ...org]);
  await follower.prints('Waiting');
  await up.stop('SIGKILL');
  let heard = '';
  const stranger = createServer((socket) => socket.on('data', (bytes) => (heard += bytes)));
  await once(stranger.listen(settings.GODWIT_PORT, '127.0.0.1'), 'listening');
  const run = await godwit(['status']);
  await follower.stop('SIGINT');
  stranger.close();
  expect([run.code, heard]).toEqual([3, '']);
});
