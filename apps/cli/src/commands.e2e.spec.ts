import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import {
  existsSync,
  mkdirSync,
  mkdtempSync,
  readFileSync,
  rmSync,
  statSync,
  symlinkSync,
  writeFileSync,
} from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { freePort } from '@godwit/servers';
import { eventually, newTestInstall, startReceiver } from '@godwit/testing';

const MAIN = join(import.meta.dirname, '../dist/main.js');
const START_TIMEOUT_MS = 80_000;

const started = [];
let scratch, receiver;
beforeAll(async () => {
  scratch = mkdtempSync(join(tmpdir(), 'godwit cli '));
  receiver = await startReceiver();
});
afterEach(() => Promise.all(started.splice(0).map((run) => run.kill())));
afterAll(async () => {
  await receiver.close();
  rmSync(scratch, { recursive: true, maxRetries: 5 });
});

const newHome = () => mkdtempSync(join(scratch, 'home '));

/** Runs the command line in a process group of its own, as a terminal would. */
function godwit(args, settings) {
  const inherited = Object.entries(process.env).filter(([name]) => !name.startsWith('GODWIT_'));
  const env = { ...Object.fromEntries(inherited), ...settings };
  const child = spawn(process.execPath, [MAIN, ...args], { env, detached: true });
  const run = {
    output: '',
    pid: child.pid,
    exitCode: once(child, 'close').then(([code]) => code),
    prints: (text) => eventually(() => expect(run.output).toContain(text), START_TIMEOUT_MS),
    ctrlC: () => process.kill(-child.pid, 'SIGINT'),
    kill: () => (child.kill('SIGKILL'), run.exitCode),
  };
  for (const stream of [child.stdout, child.stderr])
    stream.setEncoding('utf8').on('data', (text) => (run.output += text));
  started.push(run);
  return run;
}

function livingProcesses() {
  return execFileSync('ps', ['-A', '-ww', '-o', 'pid=,ppid=,stat=,args='], { encoding: 'utf8' })
    .trim()
    .split('\n')
    .map((line) => line.trim().split(/\s+/))
    .filter(([, , state]) => !state.startsWith('Z'))
    .map(([pid, parent, , ...args]) => ({ pid: Number(pid), parent: Number(parent), command: args.join(' ') }));
}

function descendants(pid, all = livingProcesses()) {
  return all.filter(({ parent }) => parent === pid).flatMap((child) => [child, ...descendants(child.pid, all)]);
}

const stillLiving = (earlier) => livingProcesses().filter(({ pid }) => earlier.some((process) => process.pid === pid));

function client(port, key, organization = 'acme') {
  return async (method, path, body) => {
    const response = await fetch(`http://127.0.0.1:${port}${path}`, {
      method,
      headers: {
        authorization: `Bearer ${key}`,
        ...(path.startsWith('/v1/webhooks') && { 'x-organization-id': organization }),
        ...(body && { 'content-type': 'application/json' }),
      },
      body: JSON.stringify(body),
    });
    if (!response.ok) throw new Error(`${method} ${path}: ${response.status} ${await response.text()}`);
    return response.json();
  };
}

async function subscribe(call, path, organization = 'acme') {
  await call('PUT', `/v1/organizations/${organization}`, { name: 'Acme', owner_emails: ['owner@example.com'] });
  return call('POST', '/v1/webhooks', { url: receiver.url(path), events: ['*'] });
}

async function publishAndSeeArrive(call, path, organization = 'acme') {
  const { id } = await call('POST', '/v1/events', { organization_id: organization, type: 'order.placed', data: {} });
  await eventually(() => expect(receiver.requestsTo(path).map((request) => request.id)).toContain(id), 60_000);
}

describe('godwit up, with its own servers', () => {
  let settings;
  beforeAll(async () => {
    settings = {
      GODWIT_HOME: newHome(),
      GODWIT_PORT: await freePort(),
      GODWIT_GRPC_PORT: await freePort(),
      GODWIT_ALLOW_NETWORKS: '127.0.0.0/8',
    };
  });

  async function up() {
    const run = godwit(['up'], settings);
    await run.prints('The admin key is in');
    const key = readFileSync(/The admin key is in (.*)/.exec(run.output)[1], 'utf8').trim();
    return { run, key, call: client(settings.GODWIT_PORT, key) };
  }

  it('keeps its folder to itself, restarts a server that dies, and drains on Ctrl-C, leaving no process', async () => {
    const { run, key, call } = await up();
    expect(run.output).not.toContain(key);
    expect(run.output).toContain('Email is off');
    expect(statSync(join(settings.GODWIT_HOME, 'admin-key')).mode & 0o077).toBe(0);

    const second = godwit(['up'], settings);
    expect(await second.exitCode).toBe(1);
    expect(second.output).toMatch(/^Godwit is already running on .*\.\n$/);

    process.kill(descendants(run.pid).find(({ command }) => /^\S*postgres -D/.test(command)).pid, 'SIGKILL');
    await run.prints('PostgreSQL has stopped');
    await eventually(() => call('GET', '/v1/organizations'));

    let answer;
    receiver.answer('/slow', () => new Promise((resolve) => (answer = resolve)));
    await subscribe(call, '/slow');
    await publishAndSeeArrive(call, '/slow');
    const children = descendants(run.pid);
    const servers = children.filter(({ parent }) => parent === run.pid);
    run.ctrlC();
    await run.prints('Stopping');
    await eventually(() => expect(call('GET', '/healthz')).rejects.toThrow());
    expect(stillLiving(servers)).toHaveLength(2);
    answer(204);
    expect(await run.exitCode).toBe(0);
    expect(stillLiving(children)).toEqual([]);
    receiver.answer('/slow', 204);
  });

  it('takes its servers with it on kill -9, and then starts with its data intact', async () => {
    const first = await up();
    const endpoint = await subscribe(first.call, '/kept');
    const children = descendants(first.run.pid);
    const rebuild = async () => {
      const run = godwit(['health', 'rebuild'], { GODWIT_HOME: settings.GODWIT_HOME });
      return [await run.exitCode, run.output];
    };
    expect(await rebuild()).toEqual([0, expect.stringContaining('Health is rebuilt')]);
    await first.run.kill();
    await eventually(() => expect(stillLiving(children)).toEqual([]));
    expect(await rebuild()).toEqual([0, expect.stringContaining('Health is rebuilt')]);

    const { run, key, call } = await up();
    expect(key).toBe(first.key);
    expect(await call('GET', `/v1/webhooks/${endpoint.id}`)).toMatchObject({ url: endpoint.url });
    receiver.answer('/kept', 'hang');
    await publishAndSeeArrive(call, '/kept');

    // The hanging request holds the drain up, until Ctrl-C is pressed again.
    const others = descendants(run.pid);
    run.ctrlC();
    const pressing = setInterval(() => stillLiving([run]).length > 0 && run.ctrlC(), 1000);
    expect(await run.exitCode.finally(() => clearInterval(pressing))).toBe(130);
    expect(stillLiving(others)).toEqual([]);
  }, 180_000);
});

it('godwit dev shows an event fail, retry and arrive, and can be run again', async () => {
  const { GODWIT_ADMIN_KEY, GODWIT_ALLOW_NETWORKS, ...install } = await newTestInstall({ GODWIT_HOME: newHome() });
  for (let round = 0; round < 2; round++) {
    const run = godwit(['dev'], { ...install, GODWIT_RETRY_SCHEDULE: '200ms' });
    await run.prints('X-Organization-Id');
    expect(run.output).toMatch(/refused on purpose.*signature verified.*attempt 1 +failed +500.*attempt 2 +delivered/s);

    execFileSync('sh', ['-c', /export .*X-Organization-Id[^\n]*/s.exec(run.output)[0]], { stdio: 'pipe' });
    await run.prints('"data":{"invoice":"inv_2"');
    await run.prints('| To: owner@example.com');
    const call = client(install.GODWIT_PORT, /GODWIT_API_KEY=(\S+)/.exec(run.output)[1], 'demo');
    expect((await call('GET', '/v1/webhooks')).data).toHaveLength(1);

    const shop = client(install.GODWIT_PORT, /\/dashboard#token=(\S+)/.exec(run.output)[1], 'sample-shop');
    await eventually(async () => {
      const statuses = (await shop('GET', '/v1/webhooks')).data.map(({ status }) => status);
      expect(statuses).toHaveLength(4);
      expect(statuses).toEqual(expect.arrayContaining(['active', 'degraded', 'paused']));
    });
    run.ctrlC();
    expect(await run.exitCode).toBe(0);
  }
});

it('godwit up spreads over the cores of a large machine, with one readiness, one set of metrics and a clean stop', async () => {
  const install = await newTestInstall({ GODWIT_HOME: newHome(), GODWIT_CORES: '6', GODWIT_PARTITIONS: '2' });
  const metricsPort = await freePort();
  const run = godwit(['up'], { ...install, GODWIT_METRICS_PORT: metricsPort });
  await run.prints('Godwit is ready');
  // These fall in different partitions, and so to different dispatchers.
  for (const organization of ['a', 'd']) {
    const call = client(install.GODWIT_PORT, install.GODWIT_ADMIN_KEY, organization);
    await subscribe(call, `/threads-${organization}`, organization);
    await publishAndSeeArrive(call, `/threads-${organization}`, organization);
  }
  await eventually(async () => {
    const metrics = await (await fetch(`http://127.0.0.1:${metricsPort}/metrics`)).text();
    expect(metrics).toContain('godwit_outcomes_total{outcome="attempt_succeeded"} 2');
    expect(metrics).toContain('godwit_oldest_overdue_seconds 0');
    expect(metrics).toContain('godwit_ready 1');
  });
  run.ctrlC();
  expect(await run.exitCode).toBe(0);
});

it('godwit run serves probes without the gateway, and points out a misspelt setting', async () => {
  const install = await newTestInstall({ GODWIT_RETENSION: '1d' });
  const run = godwit(['run', 'scheduler'], install);
  await eventually(() => client(install.GODWIT_PORT, '')('GET', '/readyz'), START_TIMEOUT_MS);
  expect(run.output).toContain('GODWIT_RETENSION is not a setting');
  run.ctrlC();
  expect(await run.exitCode).toBe(0);
});

describe('a start that cannot work ends with one sentence', () => {
  async function sentence(args, settings) {
    const defaults = {
      GODWIT_HOME: newHome(),
      GODWIT_PORT: await freePort(),
      GODWIT_GRPC_PORT: await freePort(),
      GODWIT_LOG_LEVEL: 'warn',
    };
    const run = godwit(args, { ...defaults, ...settings });
    expect(await run.exitCode).toBe(1);
    expect(run.output).toMatch(/^.*\.\n$/);
    return run.output;
  }

  /** A machine with neither Java nor conda. */
  function bareMachine() {
    const bin = newHome();
    for (const program of ['mkfifo', 'id'])
      symlinkSync(execFileSync('sh', ['-c', `command -v ${program}`], { encoding: 'utf8' }).trim(), join(bin, program));
    return { PATH: bin, JAVA_HOME: '', XDG_CACHE_HOME: newHome() };
  }

  it('for a taken port, before any server is made', async () => {
    const home = newHome();
    const output = await sentence(['up'], { GODWIT_HOME: home, GODWIT_PORT: receiver.port });
    expect(output).toContain(`Port ${receiver.port} is taken`);
    expect(existsSync(join(home, 'postgres'))).toBe(false);
  });

  it('for a bad setting', async () => {
    expect(await sentence(['up'], { GODWIT_RETENTION: '3' })).toContain('GODWIT_RETENTION must be a duration');
  });

  it('for a setting that a cluster must give', async () => {
    expect(await sentence(['run', 'dispatcher'], {})).toMatch(/^GODWIT_\w+ is not set/);
  });

  it('for a missing tool', async () => {
    const { GODWIT_DATABASE_URL } = await newTestInstall();
    const output = await sentence(['up'], { ...bareMachine(), GODWIT_DATABASE_URL });
    expect(output).toMatch(/^Godwit needs Java 17 or later: install it with "/);
  });

  it('for data that needs another version of PostgreSQL', async () => {
    const home = newHome();
    mkdirSync(join(home, 'postgres/data'), { recursive: true });
    writeFileSync(join(home, 'postgres/password'), 'password\n');
    writeFileSync(join(home, 'postgres/data/PG_VERSION'), '99\n');
    expect(await sentence(['up'], { ...bareMachine(), GODWIT_HOME: home })).toContain('Godwit needs PostgreSQL 99');
  });
});
