import { execFile, spawnSync } from 'node:child_process';
import { cp, mkdtemp, readdir, readFile, rm, stat, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { parseEnv, promisify } from 'node:util';
import { findCompose } from '@godwit/launcher';
import { freePort } from '@godwit/servers';
import {
  allServices,
  ApiClient,
  eventually,
  GodwitProcess,
  newTestInstall,
  startMailServer,
  startReceiver,
} from '@godwit/testing';

const ROOT = fileURLToPath(new URL('../..', import.meta.url));
const REPLICAS = { gateway: 2, dispatcher: 3, 'attempt-ledger': 2 };
const run = promisify(execFile);

let folder, compose, receiver, mail, services, secrets;
let containers = [];

const inFolder = () => ({ cwd: folder, env: { PATH: process.env.PATH } });
const makeEnv = () => run(join(folder, 'deploy/make-env'));
const readEnv = () => readFile(join(folder, '.env'), 'utf8');

beforeAll(async () => {
  compose = await findCompose();
  [receiver, mail] = await Promise.all([startReceiver(), startMailServer()]);
  folder = await mkdtemp(join(tmpdir(), 'godwit-compose-'));
  for (const file of ['docker-compose.yml', 'deploy/make-env']) await cp(join(ROOT, file), join(folder, file));
  // As people leave it: with keys that are still blank, and no last newline.
  await writeFile(
    join(folder, '.env'),
    'GODWIT_ADMIN_KEY=\nPOSTGRES_PASSWORD=""\nGODWIT_ALLOW_NETWORKS=127.0.0.0/8\nGODWIT_RETRY_SCHEDULE=200ms',
  );
  await makeEnv();
  secrets = parseEnv(await readEnv());
  ({ services } = JSON.parse((await run(compose, ['config', '--format=json'], inFolder())).stdout));
}, 600_000);

afterAll(async () => {
  await Promise.all([...containers.map((container) => container.kill()), receiver?.close(), mail?.close()]);
  await rm(folder, { recursive: true });
});

describe('the compose file', () => {
  it('is refused without secrets, and says how to make them', () => {
    const { status, stderr } = spawnSync(compose, ['--env-file=/dev/null', 'config'], inFolder());
    expect([status, String(stderr)]).toEqual([1, expect.stringContaining('run deploy/make-env')]);
  });

  it('gets its secrets once, in a private file', async () => {
    const before = await readEnv();
    await makeEnv();
    expect(await readEnv()).toBe(before);
    expect((await stat(join(folder, '.env'))).mode & 0o777).toBe(0o600);
    expect(new Set(Object.values(secrets)).size).toBe(9);
  });

  it('checks the health of every container, keeps data in volumes, and publishes only the gateway and Mailpit', () => {
    const having = (field) => Object.keys(services).filter((name) => services[name][field]);
    const servers = ['kafka-1', 'kafka-2', 'kafka-3', 'mailpit', 'postgres'];
    expect(having('healthcheck').sort()).toEqual([...allServices, ...servers].sort());
    expect(having('volumes').sort()).toEqual(servers);
    expect(having('container_name')).toEqual([]);
    expect(
      having('ports').flatMap((name) => services[name].ports.map((port) => `${name} ${port.host_ip}:${port.target}`)),
    ).toEqual(['gateway 127.0.0.1:7400', 'gateway 127.0.0.1:7401', 'mailpit 127.0.0.1:8025']);
  });

  it('leads the services to its own servers', () => {
    const { GODWIT_DATABASE_URL, GODWIT_KAFKA_BROKERS, GODWIT_KAFKA_PASSWORD } = services.gateway.environment;
    const { POSTGRES_USER: user, POSTGRES_PASSWORD: password } = services.postgres.environment;
    expect(GODWIT_DATABASE_URL).toBe(`postgres://${user}:${password}@postgres:5432/${user}`);
    for (const broker of GODWIT_KAFKA_BROKERS.split(',')) {
      expect(services[broker.split(':')[0]].environment).toMatchObject({
        KAFKA_ADVERTISED_LISTENERS: `BROKER://${broker}`,
        KAFKA_LISTENER_NAME_BROKER_PLAIN_SASL_JAAS_CONFIG: expect.stringContaining(
          `user_godwit="${GODWIT_KAFKA_PASSWORD}"`,
        ),
      });
    }
  });
});

describe('its services, as processes that run from the files of the image', () => {
  const named = (name) => containers.filter((container) => container.name === name);
  const scrape = async ({ settings }) =>
    (await fetch(`http://127.0.0.1:${settings.GODWIT_METRICS_PORT}/metrics`)).text();
  let org;

  /** Only what a container would have had for itself is replaced: ports, host names and the servers. */
  async function containersOf(entryPoint) {
    const install = Object.entries(await newTestInstall());
    const servers = Object.fromEntries(install.filter(([name]) => /^GODWIT_(KAFKA|DATABASE)_/.test(name)));
    const replicas = [];
    for (const name of allServices.flatMap((name) => Array(REPLICAS[name] ?? 1).fill(name)))
      replicas.push({ name, address: `127.0.0.1:${await freePort()}` });

    return Promise.all(
      replicas.map(async (self) => {
        const { environment, command } = services[self.name];
        const settings = { ...environment, ...servers, GODWIT_SMTP_URL: mail.url };
        for (const [variable, value] of Object.entries(environment)) {
          if (variable.endsWith('_PORT')) settings[variable] = String(await freePort());
          if (variable.endsWith('_ADDRESS'))
            settings[variable] = [self, ...replicas].find(({ name }) => value.startsWith(`${name}:`)).address;
        }
        const container = new GodwitProcess(settings, [self.name], [process.execPath, entryPoint, ...command]);
        return Object.assign(container, { name: self.name });
      }),
    );
  }

  beforeAll(async () => {
    const dockerfile = await readFile(join(ROOT, 'Dockerfile'), 'utf8');
    const [, imageFolder] = /^RUN npm run image -- (.*)$/m.exec(dockerfile);
    const [, script] = JSON.parse(/^ENTRYPOINT (.*)$/m.exec(dockerfile)[1]);
    await run(process.execPath, [join(ROOT, 'deploy/dist/assemble.js'), join(folder, imageFolder)]);
    containers = await containersOf(join(folder, script));
    await Promise.all(containers.map((container) => container.start(240_000)));
  }, 300_000);

  it('hold nothing for development', async () => {
    const files = await readdir(join(folder, 'app'), { recursive: true });
    const tools = /^node_modules\/(typescript|jest|eslint|nx|vite|react|@types|@godwit\/(testing|bench))$/;
    expect(files.filter((file) => tools.test(file) || /\.(tsx?|map)$/.test(file))).toEqual([]);
    expect(files).toContain('node_modules/@godwit/contracts/proto/godwit/v1/godwit.proto');
  });

  it('pass their health checks, and serve the dashboard', async () => {
    for (const { name, settings } of [named('gateway')[0], named('dispatcher')[0]]) {
      const [, , ...args] = services[name].healthcheck.test;
      await eventually(() => run(process.execPath, args, { env: settings }));
      await expect(run(process.execPath, args, { env: { GODWIT_PORT: await freePort() } })).rejects.toThrow();
    }
    const { url } = named('gateway')[0];
    const [, script] = /<script[^>]* src="([^"]+)"/.exec(await (await fetch(`${url}/dashboard`)).text());
    expect((await fetch(`${url}/${script}`)).status).toBe(200);
  });

  it('see an event fail, retry, arrive and be logged, and tell the owner', async () => {
    const [first, second] = named('gateway').map(
      ({ url }) => new ApiClient(url, { authorization: `Bearer ${secrets.GODWIT_ADMIN_KEY}` }),
    );
    org = await first.newOrganization({ owner_emails: ['owner@example.com'] });
    receiver.answer('/', (_request, _response, nth) => (nth === 1 ? 500 : 204));
    const endpoint = await org.addEndpoint(receiver.url());
    const { id } = await second.must('POST', '/v1/events', org.event());

    await eventually(async () => {
      expect(await org.attempts(endpoint)).toMatchObject([
        { event_id: id, attempt_number: 2, status: 'delivered' },
        { event_id: id, attempt_number: 1, status: 'failed' },
      ]);
      expect(mail.mails.map(({ recipients }) => recipients)).toEqual([['owner@example.com']]);
    }, 80_000);
    await org.must('POST', `/v1/webhooks/${endpoint.id}/replay`, {});
    expect(await org.finishedReplays(endpoint)).toMatchObject([{ selected: 0 }]);
  });

  it('serve every metric that the alerts, the dashboard and the runbook name, with no id in a label', async () => {
    const files = ['deploy/monitoring/alerts.yml', 'deploy/monitoring/grafana-dashboard.json', 'docs/runbook.md'];
    const texts = await Promise.all(files.map((file) => readFile(join(ROOT, file), 'utf8')));
    const wanted = new Set(texts.join().match(/\b(godwit|process|nodejs)_(?!default\b|kafka-|postgres\b)\w+/g));
    await eventually(async () => {
      const served = (await Promise.all(containers.map(scrape))).join('\n');
      const total = (series) =>
        served.split('\n').reduce((sum, line) => sum + (line.startsWith(`${series} `) ? +line.split(' ')[1] : 0), 0);

      expect([...wanted].filter((name) => !new RegExp(`^${name}(_bucket)?[ {]`, 'm').test(served))).toEqual([]);
      expect(served).not.toMatch(/whk_|whe_|[0-9a-f]{8}-[0-9a-f]{4}-/);
      expect(total('godwit_ready')).toBe(containers.length);
      expect(total('godwit_published_events_total{result="accepted"}')).toBe(1);
      expect(total('godwit_outcomes_total{outcome="attempt_failed"}')).toBe(1);
      expect(total('godwit_attempt_duration_seconds_count')).toBe(2);
      expect(total('godwit_consumer_up{group="dispatcher"}')).toBe(REPLICAS.gateway);
    });
    expect((await org.call('GET', '/metrics')).status).toBe(404);
  });

  it('log JSON without secrets, and stop cleanly', async () => {
    expect(await Promise.all(containers.map((container) => container.stop()))).toEqual(containers.map(() => 0));
    const output = containers.map((container) => container.output).join('');
    const messages = output.match(/.+/g).map((line) => JSON.parse(line).msg);
    expect(messages.filter((message) => message.includes('is not a setting'))).toEqual([]);
    for (const [name, value] of Object.entries(secrets))
      if (/KEY|PASSWORD/.test(name)) expect(output).not.toContain(value);
  });
});
