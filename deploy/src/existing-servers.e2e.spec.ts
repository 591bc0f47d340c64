import { execFile } from 'node:child_process';
import { appendFile, chown, mkdir, mkdtemp, rm, stat, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { Cluster } from '@godwit/kafka';
import { findJava } from '@godwit/launcher';
import { openDatabase } from '@godwit/postgres';
import { readSettings } from '@godwit/runtime';
import { freePort, kafkaClassPath, killServers, preparePostgres, Server } from '@godwit/servers';
import { createAuthority, eventually, startReceiver, TestGodwit } from '@godwit/testing';

const PASSWORD = 'p@ss/wörd:1';
const schema = { name: 'probe', entities: [], migrations: [] };

let folder, ports, caFile, otherCaFile, plainUrl;

beforeAll(async () => {
  folder = await mkdtemp(join(tmpdir(), 'godwit-tls-'));
  const [authority, other] = await Promise.all([createAuthority(), createAuthority()]);
  [caFile, otherCaFile] = [join(folder, 'ca.pem'), join(folder, 'other-ca.pem')];
  await Promise.all([writeFile(caFile, authority.ca), writeFile(otherCaFile, other.ca)]);
  // Valid for the address alone, so that "localhost" is the same server under a wrong name.
  const certificate = await authority.issue({ names: ['127.0.0.1'] });
  await Promise.all([startKafka(certificate), startPostgres(certificate)]);
}, 180_000);

afterAll(async () => {
  await killServers();
  await rm(folder, { recursive: true });
});

async function startKafka({ key, cert }) {
  const cwd = join(folder, 'kafka');
  ports = { INNER: await freePort(), TLS: await freePort(), LOGIN: await freePort(), CONTROLLER: await freePort() };
  const login = (module, options = '') => `org.apache.kafka.common.security.${module} required ${options};`;
  const properties = `
    process.roles=broker,controller
    node.id=1
    log.dirs=data
    controller.quorum.voters=1@127.0.0.1:${ports.CONTROLLER}
    listeners=${Object.entries(ports).map(([name, port]) => `${name}://127.0.0.1:${port}`)}
    listener.security.protocol.map=INNER:PLAINTEXT,CONTROLLER:PLAINTEXT,TLS:SSL,LOGIN:SASL_SSL
    inter.broker.listener.name=INNER
    controller.listener.names=CONTROLLER
    ssl.keystore.type=PEM
    ssl.keystore.location=server.pem
    sasl.enabled.mechanisms=PLAIN,SCRAM-SHA-256,SCRAM-SHA-512
    listener.name.login.plain.sasl.jaas.config=${login('plain.PlainLoginModule', `user_godwit="${PASSWORD}"`)}
    listener.name.login.scram-sha-256.sasl.jaas.config=${login('scram.ScramLoginModule')}
    listener.name.login.scram-sha-512.sasl.jaas.config=${login('scram.ScramLoginModule')}
    offsets.topic.replication.factor=1
    offsets.topic.num.partitions=1
    group.initial.rebalance.delay.ms=0
    log.cleaner.dedupe.buffer.size=16777216`;
  await mkdir(cwd);
  await writeFile(join(cwd, 'server.properties'), properties, 'latin1');
  await writeFile(join(cwd, 'server.pem'), `${key}\n${cert}\n`);

  const program = await findJava();
  const java = ['-Xmx512m', '-XX:+UseSerialGC', '-XX:TieredStopAtLevel=1', '-cp', await kafkaClassPath(program)];
  const users = [256, 512].map((bits) => `--add-scram=SCRAM-SHA-${bits}=[name=godwit,password=${PASSWORD}]`);
  const format = ['format', '--config=server.properties', `--cluster-id=${'A'.repeat(22)}`, ...users];
  const env = { ...process.env, LC_ALL: 'C.UTF-8' };
  await promisify(execFile)(program, [...java, 'kafka.tools.StorageTool', ...format], { cwd, env });
  const command = { name: 'Kafka', folder: cwd, cwd, program, args: [...java, 'kafka.Kafka', 'server.properties'] };
  await new Server({ ...command, abortSignal: 'SIGKILL', readyText: 'Kafka Server started' }, {}).start();
}

async function startPostgres({ key, cert }) {
  const postgres = await preparePostgres(join(folder, 'postgres'));
  const data = join(folder, 'postgres/data');
  const { uid, gid } = await stat(data);
  const files = { 'server.key': key, 'server.crt': cert, 'pg_hba.conf': 'hostssl all all 127.0.0.1/32 scram-sha-256' };
  for (const [name, text] of Object.entries(files)) {
    await writeFile(join(data, name), `${text}\n`, { mode: 0o600 });
    await chown(join(data, name), uid, gid);
  }
  await appendFile(join(data, 'postgresql.conf'), 'ssl = on\n');
  await postgres.start();
  plainUrl = postgres.settings.GODWIT_DATABASE_URL;
}

const kafka = (listener, more = {}) => ({
  GODWIT_KAFKA_BROKERS: `127.0.0.1:${ports[listener]}`,
  GODWIT_KAFKA_TLS: 'true',
  GODWIT_KAFKA_CA_FILE: caFile,
  GODWIT_KAFKA_REPLICAS: '1',
  GODWIT_PARTITIONS: '1',
  ...more,
});
const login = (mechanism, password = PASSWORD) =>
  kafka('LOGIN', {
    GODWIT_KAFKA_SASL_MECHANISM: mechanism,
    GODWIT_KAFKA_USERNAME: 'godwit',
    GODWIT_KAFKA_PASSWORD: password,
  });
const trusting = (file) => `${plainUrl}?sslmode=verify-full&sslrootcert=${file}`;

async function reachKafka(env) {
  const cluster = await Cluster.open(readSettings(env));
  return cluster.isReachable().finally(() => cluster.onApplicationShutdown());
}

it('delivers and logs over Kafka with TLS and SCRAM, and PostgreSQL with TLS', async () => {
  const receiver = await startReceiver();
  const godwit = await TestGodwit.start({ ...login('scram-sha-512'), GODWIT_DATABASE_URL: trusting(caFile) }, [
    'gateway',
    'dispatcher',
    'attempt-ledger',
  ]);
  try {
    const org = await godwit.api.newOrganization();
    const endpoint = await org.addEndpoint(receiver.url());
    const id = await org.publish();
    await eventually(async () => {
      expect(await org.attempts(endpoint)).toMatchObject([{ event_id: id, status: 'delivered' }]);
    });
  } finally {
    await Promise.all([godwit.kill(), receiver.close()]);
  }
});

it('reaches Kafka with TLS alone, which a CA file turns on', async () => {
  expect(await reachKafka(kafka('TLS', { GODWIT_KAFKA_TLS: '' }))).toBe(true);
});

it.each(['plain', 'scram-sha-256', 'scram-sha-512'])(
  'logs in with %s, and names a wrong password',
  async (mechanism) => {
    expect(await reachKafka(login(mechanism))).toBe(true);
    await expect(reachKafka(login(mechanism, 'wrong'))).rejects.toThrow(/SASL.*authentication failed/);
  },
);

it('refuses a Kafka whose certificate is from another authority, or for another name', async () => {
  await expect(reachKafka(kafka('TLS', { GODWIT_KAFKA_CA_FILE: otherCaFile }))).rejects.toThrow(/certificate/);
  await expect(reachKafka(kafka('TLS', { GODWIT_KAFKA_CA_FILE: '' }))).rejects.toThrow(/certificate/);
  const misnamed = kafka('TLS', { GODWIT_KAFKA_BROKERS: `localhost:${ports.TLS}` });
  await expect(reachKafka(misnamed)).rejects.toThrow(/certificate/);
});

it('refuses a PostgreSQL whose certificate is from another authority, or for another name', async () => {
  const open = (url) => openDatabase(readSettings({ GODWIT_DATABASE_URL: url }), schema);
  await expect(open(trusting(otherCaFile))).rejects.toThrow(/certificate/);
  await expect(open(trusting(caFile).replace('127.0.0.1', 'localhost'))).rejects.toThrow(/certificate/);
  await expect(open(plainUrl)).rejects.toThrow(/no encryption/);
});
