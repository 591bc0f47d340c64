import { readdirSync } from 'node:fs';
import { decodeRecord, topics } from '@godwit/contracts';
import { Cluster, Consumer, RawWriter } from '@godwit/kafka';
import { readSettings } from '@godwit/runtime';
import { allServices, ApiClient, eventually, newTestInstall, startReceiver, TestGodwit } from '@godwit/testing';
import { Webhook } from 'standardwebhooks';
import { readSample, SAMPLES } from './sample.ts';

const TABLES = `
  SELECT oid::regclass::text AS name FROM pg_class WHERE relkind IN ('r', 'p') AND NOT relispartition
  AND relnamespace::regnamespace::text NOT IN ('pg_catalog', 'information_schema')`;

const names = readdirSync(SAMPLES);
const installs = {};

beforeAll(async () => {
  for (const name of names) {
    const receiver = await startReceiver();
    const sample = await readSample(name, receiver.url(''));
    const godwit = new TestGodwit(await newTestInstall(sample.settings), allServices);
    const cluster = await Cluster.open(readSettings(godwit.settings));
    installs[name] = { receiver, sample, godwit, cluster };
    await restore(installs[name]);
    installs[name].filled = await filledTables(godwit);
    await godwit.start();
  }
}, 240_000);

afterAll(async () => {
  for (const { godwit, receiver, cluster } of Object.values(installs)) {
    cluster.onApplicationShutdown();
    await Promise.all([godwit.kill(), receiver.close()]);
  }
});

const tablesOf = async (godwit) => (await godwit.sql(TABLES)).map(({ name }) => name);
const bytesOf = (value) => value && Buffer.from(value, 'latin1');

async function filledTables(godwit) {
  const queries = (await tablesOf(godwit)).map((table) => `SELECT '${table}' AS name FROM ${table}`);
  return (await godwit.sql(queries.join(' UNION '))).map(({ name }) => name);
}

async function write(cluster, topic, records) {
  const writer = new RawWriter(cluster.settings, topic);
  const raw = records.map(({ key, value }) => ({ key: Buffer.from(key), value: bytesOf(value) }));
  await writer.write(0, raw).finally(() => writer.close());
}

async function restore({ sample, godwit, cluster }) {
  for (const [name, records] of Object.entries(sample.records)) await write(cluster, { name }, records);
  await godwit.sql(sample.sql);
  // Kafka has dated the records now, and an offset that is older than its topic is taken for one in a lost topic.
  for (const table of await tablesOf(godwit))
    if (table.endsWith('.offsets')) await godwit.sql(`UPDATE ${table} SET saved_at = now()`);

  const commits = sample.commits.map((commit) => ({ ...commit, topic: topics[commit.topic], partition: 0 }));
  const member = new Consumer(cluster, {
    group: 'dispatcher',
    topics: [topics.events, topics.deliveries],
    owner: { assign: async () => [] },
    handle: () => undefined,
  }).start();
  await eventually(() => member.commit(commits)).finally(() => member.stop());
}

describe('the samples together (if not, extend story.ts and add one with "npm run sample -- NAME")', () => {
  it('have rows of every table', async () => {
    const filled = Object.values(installs).flatMap(({ filled }) => filled);
    const tables = await tablesOf(installs[names[0]].godwit);
    expect(tables).toContain('ledger.attempts');
    expect(tables.filter((table) => !filled.includes(table))).toEqual([]);
  });

  it.each(Object.values(topics))('have every kind of fact in $name', (topic) => {
    const kinds = (topic.fact.options ?? [topic.fact]).map(({ shape }) => shape.kind.value);
    const facts = Object.values(installs)
      .flatMap(({ sample }) => sample.records[topic.name] ?? [])
      .flatMap(({ value }) => (value ? decodeRecord(topic, bytesOf(value)) : []));
    expect(new Set(facts.map(({ kind }) => kind))).toEqual(new Set(kinds));
  });
});

describe.each(names)('the data of %s', (name) => {
  it('gives the answers that it gave then, to a key from then', async () => {
    const { godwit, sample } = installs[name];
    const api = new ApiClient(godwit.url, { authorization: `Bearer ${sample.key}` });
    for (const [path, answer] of Object.entries(sample.answers))
      expect({ [path]: await api.must('GET', path) }).toMatchObject({ [path]: answer });
  });

  it('delivers what was owed and nothing else, with the stored secrets and headers', async () => {
    const { godwit, sample, receiver, cluster } = installs[name];
    const event = { organization_id: 'settled', type: 'healthy.happened', data: {} };
    const { id } = await godwit.api.must('POST', '/v1/events', event);
    await eventually(async () => {
      const arrived = receiver.requests.map((request) => `${request.path} ${request.id}`);
      expect(new Set(arrived)).toEqual(new Set([...sample.owed, `/healthy ${id}`]));
      for (const table of ['scheduler.deliveries', 'replay.redeliveries', 'gateway.outbox', 'ledger.new_tallies'])
        expect(await godwit.sql(`SELECT * FROM ${table}`)).toEqual([]);
    }, 80_000);
    for (const { body, headers } of receiver.requests) new Webhook(sample.secret).verify(body, headers);
    expect(receiver.requestsTo('/healthy')[0].headers).toMatchObject({ 'x-team': 'billing' });
    expect(await cluster.ranges({ name: 'parked' })).toEqual([{ start: 0, end: 0 }]);
  });
});

describe('what a newer Godwit has stored', () => {
  const ends = (godwit) => eventually(() => expect(() => process.kill(godwit.pid, 0)).toThrow(), 60_000);

  it('stops a running one, if it is a record, which is not set aside', async () => {
    const { godwit, cluster } = installs[names[0]];
    await write(cluster, topics.events, [{ key: 'newer', value: 'GW\xff and so on' }]);
    await ends(godwit);
    expect(await godwit.stop()).toBe(1);
    expect(godwit.output).toMatch(/^A newer Godwit wrote to the topic events \(format 255\); upgrade this one\.$/m);
    expect(await cluster.ranges({ name: 'parked' })).toEqual([{ start: 0, end: 0 }]);
  });

  it('stops a start, if it is a schema', async () => {
    const notifier = new TestGodwit(installs[names[0]].godwit.settings, ['notifier']);
    await notifier.sql(
      `INSERT INTO notifier.migrations (timestamp, name) VALUES (9999999999999, 'Newer9999999999999')`,
    );
    await expect(notifier.start()).rejects.toThrow(
      /^A newer Godwit has migrated the schema notifier: upgrade this one\.$/m,
    );
    expect(await notifier.stop()).toBe(1);
  });
});
