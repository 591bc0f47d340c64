import { createHook } from 'node:async_hooks';
import { encodeFact, encodeRecord, topics } from '@godwit/contracts';
import { readSettings, sleep } from '@godwit/runtime';
import { freePort } from '@godwit/servers';
import { eventually, newTestInstall } from '@godwit/testing';
import kafkajs from 'kafkajs';
import { Reconnecting } from './client.ts';
import { Cluster } from './cluster.ts';
import { Consumer } from './consumer.ts';
import { FactWriter } from './fact-writer.ts';
import { newProducer, produce } from './produce.ts';
import { readToEnd } from './read-range.ts';
import { parkedTopic, setUpTopics } from './topic-setup.ts';

const topic = topics.events;
let env, cluster, writer, producer, consumers;

beforeEach(async () => {
  env = await newTestInstall();
  cluster = await Cluster.open(readSettings(env));
  writer = new FactWriter(cluster, topic);
  producer = newProducer(cluster.settings);
  consumers = [];
});
afterEach(async () => {
  await Promise.all(consumers.map((consumer) => consumer.stop()));
  writer.close();
  producer.close();
  cluster.onApplicationShutdown();
});

const event = (eventId, organizationId = 'a', body = Buffer.from('{}')) => ({
  kind: 'event_accepted',
  organizationId,
  eventId: String(eventId),
  eventType: 't',
  acceptedAt: 0,
  body,
});
const writeRaw = (key, value) =>
  produce(producer, cluster.nameOf(topic), [{ partition: cluster.partitionOf('a'), key, value }]);

function consume({ before = () => undefined, read = [topic] } = {}) {
  const seen = { ids: [], owned: new Set(), assignments: 0 };
  const owner = {
    async assign(partitions) {
      seen.assignments++;
      partitions.forEach((partition) => seen.owned.add(partition));
      return partitions.flatMap((partition) => read.map((each) => ({ topic: each, partition, offset: 0 })));
    },
    revoke: (partitions) => partitions.forEach((partition) => seen.owned.delete(partition)),
  };
  const handle = async ({ records }) => {
    await before();
    seen.ids.push(...records.flatMap(({ facts }) => facts.map(({ eventId }) => eventId)));
  };
  consumers.push(new Consumer(cluster, { group: 'test', topics: read, owner, handle }).start());
  return seen;
}

it('D7: every topic syncs before it acknowledges, also after the retention is changed', async () => {
  const changed = await Cluster.open(readSettings({ ...env, GODWIT_RETENTION: '5d', GODWIT_PARTITIONS: '7' }));
  changed.onApplicationShutdown();
  const admin = new Reconnecting(cluster.settings, (kafka) => kafka.admin());
  const resources = Object.values(topics).map((each) => ({
    type: kafkajs.ConfigResourceTypes.TOPIC,
    name: cluster.nameOf(each),
  }));

  await eventually(async () => {
    for (const { configEntries } of (await admin.use((each) => each.describeConfigs({ resources }))).resources) {
      const config = Object.fromEntries(configEntries.map(({ configName, configValue }) => [configName, configValue]));
      expect(config).toMatchObject({ 'flush.messages': '1', 'retention.ms': '432000000', 'segment.ms': '3600000' });
    }
  });
  expect(changed.partitions).toBe(2);
  admin.close();
});

it('works while the first broker of the list is dead', async () => {
  const brokers = `127.0.0.1:${await freePort()},${env.GODWIT_KAFKA_BROKERS}`;
  const other = await Cluster.open(readSettings({ ...env, GODWIT_KAFKA_BROKERS: brokers }));
  const otherWriter = new FactWriter(other, topic);

  expect(await otherWriter.append(event(1))).toBe(0);
  otherWriter.close();
  other.onApplicationShutdown();
});

it('reads commits with a new client, as it must after losing the first broker that it used', async () => {
  await eventually(() => cluster.commits('test', topic));
  cluster.onApplicationShutdown();

  expect(await cluster.commits('test', topic)).toEqual([]);
});

it('a command that visits leaves the retention alone, and makes no topics', async () => {
  const admin = new Reconnecting(cluster.settings, (kafka) => kafka.admin());
  const visitor = await Cluster.visit(readSettings({ ...env, GODWIT_RETENTION: '9d' }));
  const resources = [{ type: kafkajs.ConfigResourceTypes.TOPIC, name: cluster.nameOf(topics.events) }];
  const [{ configEntries }] = (await admin.use((each) => each.describeConfigs({ resources }))).resources;
  visitor.onApplicationShutdown();
  admin.close();

  expect(visitor.partitions).toBe(2);
  expect(configEntries.find(({ configName }) => configName === 'retention.ms').configValue).toBe('259200000');
  const elsewhere = readSettings({ ...env, GODWIT_KAFKA_PREFIX: `${env.GODWIT_KAFKA_PREFIX}_other` });
  await expect(Cluster.visit(elsewhere)).rejects.toThrow('Kafka has no topic');
});

it('makes no topics while there are fewer brokers than replicas, which are three by default', async () => {
  const prefix = `${env.GODWIT_KAFKA_PREFIX}_three`;
  const settings = readSettings({ ...env, GODWIT_KAFKA_PREFIX: prefix, GODWIT_KAFKA_REPLICAS: '' });
  const admin = new Reconnecting(settings, (kafka) => kafka.admin());
  await expect(admin.use((each) => setUpTopics(each, settings))).rejects.toThrow('need 3 brokers, and Kafka has 1');
  expect((await admin.use((each) => each.listTopics())).filter((name) => name.startsWith(prefix))).toEqual([]);
  admin.close();
});

it('splits what is too large for one produce, keeps the order, and packs small facts together', async () => {
  const facts = Array.from({ length: 3000 }, (_, index) =>
    event(index, 'a', Buffer.alloc(index % 500 === 0 ? 1 << 20 : 10)),
  );
  await writer.appendAll(facts);
  const seen = consume();

  await eventually(() => expect(seen.ids).toEqual(facts.map(({ eventId }) => eventId)));
  expect(await cluster.endOffset(topic, cluster.partitionOf('a'))).toBe(12);
});

it('fails a produce that kafkajs resolves without having stored a partition', async () => {
  const messages = [0, 9].map((partition) => ({ partition, value: 'x' }));
  await expect(produce(producer, cluster.nameOf(topic), messages)).rejects.toThrow('partition 9');
});

it('drops a record that was sent twice, and parks an unreadable one', async () => {
  const record = encodeRecord([encodeFact(event('once'))]);
  await writeRaw('same', record);
  await writeRaw('same', record);
  await writeRaw('rubbish', Buffer.from('rubbish'));
  await writer.append(event('after'));
  const seen = consume();

  await eventually(() => expect(seen.ids).toEqual(['once', 'after']));
  expect(await cluster.endOffset(parkedTopic, cluster.partitionOf('a'))).toBe(1);
});

it('brings a batch again after a TypeError, which would stop kafkajs for good', async () => {
  await writer.append(event(1));
  let failures = 2;
  const seen = consume({ before: () => (failures-- > 0 ? null.property : undefined) });
  await eventually(() => expect(seen.ids).toEqual(['1']));
  await writer.append(event(2));
  await eventually(() => expect(seen.ids).toEqual(['1', '2']));
});

it('stays in the group through a batch that outlasts the session', async () => {
  await writer.append(event(1));
  const seen = consume({ before: () => (seen.ids.length === 0 ? sleep(7500) : undefined) });
  await eventually(() => expect(seen.ids).toEqual(['1']));
  await writer.append(event(2));
  await eventually(() => expect([seen.ids, seen.assignments]).toEqual([['1', '2'], 1]));
});

it('shares partitions out when a member joins, and keeps its place in those that stay', async () => {
  const organizations = [0, 1].map((partition) => [...'abcdefgh'].find((id) => cluster.partitionOf(id) === partition));
  const read = [topic, topics.deliveries];
  const first = consume({ read });
  await writer.appendAll(organizations.map((id, partition) => event(`early${partition}`, id)));
  await eventually(() => expect(first.ids).toHaveLength(2));

  const second = consume({ read });
  await eventually(() => expect([first.owned.size, second.owned.size]).toEqual([1, 1]));
  await writer.appendAll(organizations.map((id, partition) => event(`late${partition}`, id)));
  const [[kept], [moved]] = [first.owned, second.owned];
  await eventually(() =>
    expect([first.ids.slice(2), second.ids]).toEqual([[`late${kept}`], [`early${moved}`, `late${moved}`]]),
  );
});

it('reads from an offset to the end', async () => {
  for (const id of [0, 1, 2]) await writer.append(event(id));
  const [partition, ids] = [cluster.partitionOf('a'), []];
  const ends = await readToEnd(cluster, topic, new Map([[partition, 1]]), new AbortController().signal, ({ eventId }) =>
    ids.push(eventId),
  );
  expect([ids, ends[partition]]).toEqual([['1', '2'], 3]);
});

it('leaves no timer spinning on an idle connection', async () => {
  await writer.append(event(1));
  let spins = 0;
  const init = (_id, type) =>
    (spins += Number(type === 'Timeout' && new Error().stack.includes('scheduleCheckPendingRequests')));
  const hook = createHook({ init }).enable();
  await writer.append(event(2));
  hook.disable();
  expect(spins).toBe(0);
});
