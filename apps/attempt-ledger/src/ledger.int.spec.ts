import { newId, questions, topics } from '@godwit/contracts';
import { Cluster, FactWriter } from '@godwit/kafka';
import { Asker, Readiness, readSettings } from '@godwit/runtime';
import { eventually, newTestInstall } from '@godwit/testing';
import { openDatabase } from '@godwit/postgres';
import { schema } from './ledger.module.ts';
import { start } from './main.ts';

const HOUR = 3_600_000;
const now = Date.now();
const ago = (hours) => now - hours * HOUR;
let ledger, asker, cluster, writers, database;

beforeAll(async () => {
  const settings = readSettings(await newTestInstall());
  ledger = await start({ settings, readiness: new Readiness() });
  [asker, cluster, database] = [
    new Asker(settings),
    await Cluster.open(settings),
    await openDatabase(settings, schema),
  ];
  writers = { events: new FactWriter(cluster, topics.events), attempts: new FactWriter(cluster, topics.attempts) };
});
afterAll(async () => {
  for (const writer of Object.values(writers)) writer.close();
  asker.onApplicationShutdown();
  cluster.onApplicationShutdown();
  await Promise.all([ledger.close(), database.destroy()]);
});

/** An organization with one endpoint, whose history the test writes. */
function organization(organizationId = newId('req')) {
  const endpointId = newId('whk');
  const about = (eventId) => ({ organizationId, eventId, eventType: 't', body: Buffer.from(`"${eventId} é"`) });
  const outcome = (eventId) => ({
    ...about(eventId),
    endpointId,
    attemptNumber: 1,
    sourceOffset: 0,
    sourceIndex: 0,
    window: 1,
  });
  const attempt = (eventId, hours) => ({
    ...outcome(eventId),
    attemptId: newId('wha'),
    trigger: 'initial',
    url: 'u',
    endpointVersion: 1,
    startedAt: ago(hours),
    durationMs: 5,
    statusCode: 200,
  });
  const partition = cluster.partitionOf(organizationId);
  const scope = { organizationId, endpointIds: [endpointId], erasedAt: 0 };
  const ask = (fields) =>
    asker.ask(questions.selectForReplay, {
      organizationId,
      endpointId,
      partition,
      since: 0,
      until: now,
      includeMissed: false,
      limit: 100,
      attemptsOffset: 0,
      ...fields,
    });
  return {
    organizationId,
    endpointId,
    accepted: (eventId, hours) => ({ kind: 'event_accepted', ...about(eventId), acceptedAt: ago(hours) }),
    matched: (eventId, hours, endpointIds = [endpointId]) => ({
      kind: 'event_matched',
      ...about(eventId),
      body: undefined,
      acceptedAt: ago(hours),
      endpointIds,
    }),
    succeeded: (eventId, hours) => ({ kind: 'attempt_succeeded', ...attempt(eventId, hours), body: undefined }),
    failed: (eventId, hours, fields = {}) => ({
      kind: 'attempt_failed',
      ...attempt(eventId, hours),
      failure: 'timeout',
      reason: 'r',
      nextAttemptAt: null,
      ...fields,
    }),
    missed: (eventId, hours, fields = {}) => ({
      kind: 'delivery_missed',
      ...outcome(eventId),
      at: ago(hours),
      ...fields,
    }),
    /** Each call is a batch of its own. */
    async write(topic, ...facts) {
      await writers[topic].appendAll(facts);
      const end = await cluster.endOffset(topics[topic], partition);
      const stored = 'SELECT FROM ledger.offsets WHERE topic = $1 AND partition = $2 AND next >= $3';
      await eventually(async () => expect(await database.query(stored, [topic, partition, end])).toHaveLength(1));
    },
    ask,
    selected: async (fields = {}) => (await ask(fields)).eventIds,
    payloads: (...eventIds) => asker.ask(questions.readPayloads, { organizationId, eventIds }),
    find: (eventId) => asker.ask(questions.findEvent, { ...scope, eventId }),
    list: async (filter = {}) =>
      (await asker.ask(questions.listEvents, { ...scope, order: 'desc', limit: 100, ...filter })).map(
        ({ eventId }) => eventId,
      ),
  };
}

it('L1: logs an attempt once, although its record is twice in a batch and again in the next', async () => {
  const org = organization();
  const facts = [org.matched('a', 3), org.failed('a', 2), org.succeeded('a', 1)];
  await org.write('attempts', ...facts, ...facts);
  await org.write('attempts', ...facts);
  const { organizationId, endpointId } = org;
  const attempts = await asker.ask(questions.listAttempts, { organizationId, endpointId, order: 'asc', limit: 10 });
  expect(attempts.map(({ attemptId }) => attemptId)).toEqual([facts[1].attemptId, facts[2].attemptId]);
  expect(await org.selected()).toEqual([]);
});

it('P2, P3, P4: selects unacknowledged events by their first failure in an inclusive window', async () => {
  const org = organization();
  await org.write(
    'attempts',
    ...['a', 'b', 'c', 'd', 'e'].map((id) => org.matched(id, 20)),
    org.failed('a', 10),
    org.failed('b', 8),
    org.failed('c', 8),
  );
  await org.write(
    'attempts',
    org.failed('b', 7.5),
    org.failed('b', 7),
    org.failed('a', 6),
    org.failed('d', 5),
    org.failed('e', 4),
    org.succeeded('c', 1),
  );
  const window = { since: ago(8), until: ago(5) };

  expect(await org.ask({ ...window, limit: 3 })).toEqual({ eventIds: ['b', 'a', 'd'], capped: false });
  expect(await org.ask({ ...window, limit: 2 })).toEqual({ eventIds: ['b', 'a'], capped: true });
  expect(await org.selected()).toEqual(['a', 'b', 'd', 'e']);
  expect(await org.ask({ attemptsOffset: 1e9 })).toBeNull();
});

it('P7, L3: missed and expired deliveries are selected only on request, and keep their payload', async () => {
  const org = organization();
  await org.write(
    'attempts',
    org.matched('a', 80),
    org.matched('b', 80),
    org.matched('c', 80),
    org.missed('a', 2),
    org.missed('b', 3, { kind: 'delivery_expired' }),
    org.missed('c', 1, { replayId: 'r' }),
  );

  expect(await org.selected()).toEqual([]);
  expect(await org.selected({ includeMissed: true })).toEqual(['b', 'a']);
  expect(await org.payloads('c', 'a')).toEqual([null, { eventType: 't', body: '"a é"' }]);
  expect(await org.find('a')).toMatchObject({ acceptedAt: null, body: '"a é"', deliveries: [{ state: 'missed' }] });
});

it('P11: a failed resend of an acknowledged delivery is never selected, also once the success has expired', async () => {
  const org = organization();
  await org.write('events', org.accepted('new', 2), org.accepted('other', 2));
  await org.write(
    'attempts',
    org.matched('old', 73),
    org.succeeded('old', 73),
    org.matched('new', 2),
    org.succeeded('new', 2),
    org.matched('other', 2, []),
  );
  await org.write(
    'attempts',
    org.matched('new', 2),
    ...['old', 'new', 'other'].map((id) => org.failed(id, 1, { replayId: 'r' })),
  );

  expect(await org.selected()).toEqual(['other']);
  expect(await org.find('old')).toMatchObject({ deliveries: [{ state: 'delivered' }] });
  expect(await org.find('other')).toMatchObject({ deliveries: [{ state: 'failed' }] });
  expect(await org.list({ state: 'pending' })).toEqual([]);
});

it('L2: answers as many payloads as fit a message', async () => {
  const org = organization();
  await org.write(
    'events',
    ...['a', 'b', 'c'].map((id) => ({ ...org.accepted(id, 1), body: Buffer.alloc(1024 * 1024, id) })),
  );
  expect((await org.payloads('c', 'a', 'b')).map(({ body }) => body[0])).toEqual(['c', 'a']);
});

it('L4: an event is pending until it is matched, whichever topic is read first', async () => {
  const org = organization();
  await org.write('attempts', org.matched('first', 2, []));
  await org.write('events', org.accepted('first', 2), org.accepted('second', 1));
  expect([await org.list({ state: 'unmatched' }), await org.list({ state: 'pending' })]).toEqual([
    ['first'],
    ['second'],
  ]);

  await org.write('attempts', org.matched('second', 1));
  expect(await org.list({ state: 'pending' })).toEqual(['second']);
  await org.write('attempts', org.succeeded('second', 1));
  expect([await org.list({ state: 'delivered' }), await org.list({ state: 'pending' })]).toEqual([['second'], []]);
});

it('L4: finds a state far down among the events of one type', async () => {
  const org = organization();
  const ids = Array.from({ length: 500 }, (_, index) => String(1000 + index));
  await org.write('events', ...ids.map((id) => org.accepted(id, 1)));
  await org.write('attempts', ...ids.map((id) => org.matched(id, 1)), org.succeeded('1000', 1), org.failed('1001', 1));

  expect(await org.list({ eventType: 't', state: 'delivered' })).toEqual(['1000']);
  expect(await org.list({ eventType: 't', state: 'failed', endpointId: org.endpointId })).toEqual(['1001']);
  expect(await org.list({ eventType: 't', state: 'pending', limit: 2 })).toEqual(['1499', '1498']);
});

it('erases a deleted organization, with attempts that end later, and keeps what a new one with its id does', async () => {
  const old = organization();
  const { organizationId, endpointId } = old;
  const again = organization(organizationId);
  const deleted = { kind: 'organization_deleted', organizationId, at: ago(3) };
  await old.write('events', old.accepted('same', 5), old.accepted('gone', 5));
  await old.write(
    'attempts',
    old.matched('same', 5),
    old.failed('same', 4),
    old.matched('gone', 5),
    old.failed('gone', 2.9),
  );
  await old.write('attempts', { kind: 'endpoint_deleted', organizationId, endpointId, at: ago(3) }, deleted);
  await old.write(
    'attempts',
    old.failed('gone', 2),
    old.matched('late', 4, []),
    again.matched('same', 1),
    again.failed('same', 1),
  );
  await old.write('events', old.accepted('late', 4), deleted, again.accepted('same', 1));

  expect([await again.list(), await again.payloads('gone')]).toEqual([['same'], [null]]);
  await eventually(async () => {
    for (const table of ['events', 'matches', 'undelivered', 'kept_payloads'])
      expect(
        await database.query(`SELECT event_id FROM ledger.${table} WHERE organization_id = $1`, [organizationId]),
      ).toEqual([{ event_id: 'same' }]);
    for (const table of ['attempts', 'setbacks', 'new_tallies', 'tallies'])
      expect(await database.query(`SELECT FROM ledger.${table} WHERE endpoint_id = $1`, [endpointId])).toEqual([]);
  });
  expect(await again.selected()).toEqual(['same']);
});
