import { spawn } from 'node:child_process';
import { createInterface } from 'node:readline';
import { fileURLToPath } from 'node:url';
import { findJava } from '@godwit/launcher';
import { kafkaClassPath } from '@godwit/servers';
import { eventually, newTestInstall, startReceiver, TestGodwit } from '@godwit/testing';

let godwit, java, answers, inbox, receiver, org;

beforeAll(async () => {
  const settings = await newTestInstall();
  const { GODWIT_KAFKA_BROKERS: brokers, GODWIT_KAFKA_USERNAME: user, GODWIT_KAFKA_PASSWORD: password } = settings;
  const properties = `bootstrap.servers=${brokers}
    security.protocol=SASL_PLAINTEXT
    sasl.mechanism=PLAIN
    sasl.jaas.config=org.apache.kafka.common.security.plain.PlainLoginModule required username="${user}" password="${password}";
    linger.ms=1000
    max.request.size=8000000
    fetch.max.wait.ms=20`;
  inbox = `${settings.GODWIT_KAFKA_PREFIX}.inbox`;
  const program = await findJava();
  const options = ['-XX:+UseSerialGC', '-XX:TieredStopAtLevel=1', '-Dorg.slf4j.simpleLogger.defaultLogLevel=error'];
  const source = fileURLToPath(new URL('JavaClient.java', import.meta.url));
  java = spawn(program, [...options, '-cp', await kafkaClassPath(program), source, inbox, properties], {
    stdio: ['pipe', 'pipe', 'inherit'],
  });
  answers = createInterface(java.stdout)[Symbol.asyncIterator]();
  godwit = new TestGodwit(settings, ['gateway', 'dispatcher']);
  await godwit.start();
  await tell('open', 'plain');
});
afterAll(async () => {
  java.stdin.end();
  await godwit.kill();
});
beforeEach(async () => {
  [receiver, org] = await Promise.all([startReceiver(), godwit.api.newOrganization()]);
  await org.addEndpoint(receiver.url());
});
afterEach(() => receiver.close());

async function tell(...fields) {
  java.stdin.write(`${fields.join('\t')}\n`);
  const { value, done } = await answers.next();
  if (done) throw new Error(`The Java client failed at "${fields[0]}".`);
  return value;
}

const hex = (value) => (value === null ? '-' : Buffer.from(value).toString('hex'));
const send = (values, { by = 'plain', partition = '-', time = '-', key = null } = {}) =>
  tell('send', by, partition, time, hex(key), ...values.map(hex));
const event = (data, fields) => JSON.stringify(org.event({ data, ...fields }));
const bodies = () => receiver.requests.map(({ body }) => JSON.parse(body));

/** A last event through the same partition shows that nothing more is on its way. */
async function expectDelivered(expected, partition = 0) {
  const last = `last of ${receiver.requests.length}`;
  await send([event(last)], { partition });
  const delivered = () => bodies().map(({ data }) => data);
  await eventually(() => expect(delivered()).toContain(last), 60_000);
  await eventually(() =>
    expect(
      delivered()
        .filter((data) => !data.startsWith('last'))
        .toSorted(),
    ).toEqual(expected.toSorted()),
  );
}

async function rejected() {
  const text = (field) => (field === '-' ? null : Buffer.from(field, 'hex').toString());
  const records = (await tell('read', `${inbox}.rejected`)).split('\t').map((record) => record.split(',').map(text));
  return records.map(([key, value, source, error, reason]) => ({ key, value, source, error, reason }));
}

it.each(['none', 'gzip', 'snappy', 'lz4', 'zstd'])(
  'delivers what the Java producer writes with compression %s',
  async (by) => {
    await tell('open', by, `compression.type=${by}`, 'batch.size=1000000');
    // Enough for several blocks of snappy and of lz4.
    const data = Array.from({ length: 20 }, (_, index) => `${index} Zoë 🐦`.repeat(1000));
    await send(
      data.map((each) => event(each)),
      { by, key: by },
    );
    await expectDelivered(data);
  },
);

it("D6: keeps the bytes of data, and takes the record's time unless the event has one", async () => {
  const data = '{ "n":9007199254740993, "price":1.10 }';
  const time = Date.now() - 60_000;
  const own = event('own', { id: 'own', timestamp: '2020-01-01T01:00:00+01:00' });
  await send([event(0).replace('"data":0', `"data":${data}`), own], { time });
  await eventually(() =>
    expect(receiver.requests.map(({ id, body }) => [id, String(body)]).toSorted()).toEqual([
      ['own', '{"type":"thing.happened","timestamp":"2020-01-01T00:00:00.000Z","data":"own"}'],
      [
        expect.stringMatching(/^whe_\w{26}$/),
        `{"type":"thing.happened","timestamp":"${new Date(time).toISOString()}","data":${data}}`,
      ],
    ]),
  );
});

it('delivers only the committed ones of overlapping transactions', async () => {
  for (const by of 'abc') await tell('open', by, `transactional.id=${inbox}-${by}`, 'compression.type=lz4');
  // This key looks like the marker of an abort.
  const write = (by, data) => send([event(data)], { by, partition: 0, key: Buffer.alloc(4) });
  for (const by of 'abc') await tell('begin', by);
  for (const round of [1, 2]) for (const by of 'abc') await write(by, `${by}${round}`);
  await send([event('outside')], { partition: 0 });
  await tell('abort', 'c');
  await tell('begin', 'c');
  await write('c', 'c3');
  await tell('commit', 'b');
  await write('a', 'a3');
  await tell('abort', 'a');
  await tell('commit', 'c');
  await expectDelivered(['b1', 'b2', 'c3', 'outside']);
});

it('D11: rejects each bad record with its reason, and delivers those around it', async () => {
  await org.publish({ id: 'taken', data: 'by REST' });
  const bad = [
    [null, 'InvalidRequest', /no value/],
    ['{"broken', 'InvalidRequest', /not JSON/],
    [event('x', { type: undefined }), 'ValidationError', /^type: is required/],
    [event('x'.repeat(1 << 20)), 'PayloadTooLarge', /at most 1048576 bytes/],
    [event('other', { id: 'taken' }), 'EventIdConflict', /already used/],
    [event('second', { id: 'new' }), 'EventIdConflict', /already used/],
  ];
  const first = event('first', { id: 'new' });
  await send([first, ...bad.map(([value]) => value), event('by REST', { id: 'taken' }), first, event('after')], {
    partition: 0,
    key: 'k',
  });
  await tell('open', 'huge', 'compression.type=zstd', 'max.request.size=50000000', 'buffer.memory=100000000');
  await send([Buffer.alloc(33 << 20)], { by: 'huge', partition: 0, key: 'k' });

  await expectDelivered(['by REST', 'first', 'after']);
  const source = expect.stringMatching(new RegExp(`^${inbox}/0/\\d+$`));
  await eventually(async () => {
    // A batch that is read again rejects its records again.
    const distinct = new Map((await rejected()).map((record) => [record.source, record]));
    expect([...distinct.values()]).toEqual([
      ...bad.map(([value, error, reason]) => ({
        key: 'k',
        value: value?.slice(0, 1000) ?? null,
        source,
        error,
        reason: expect.stringMatching(reason),
      })),
      { key: null, value: null, source, error: 'InvalidRequest', reason: expect.stringMatching(/cannot be unpacked/) },
    ]);
  });
  expect((await org.call('POST', '/v1/events', org.event({ id: 'new', data: 'second' }))).status).toBe(409);
});

it('waits while the claims cannot be stored, and loses nothing', async () => {
  await godwit.sql('ALTER TABLE gateway.event_claims ADD CONSTRAINT away CHECK (false) NOT VALID');
  const rounds = async () =>
    Number((await godwit.sql('SELECT last_value FROM gateway.open_rounds_id_seq'))[0].last_value);
  const before = await rounds();
  await send([event('delayed')], { partition: 0 });
  await eventually(async () => expect(await rounds()).toBeGreaterThan(before + 1));
  await godwit.sql('ALTER TABLE gateway.event_claims DROP CONSTRAINT away');
  await expectDelivered(['delayed']);
});

it('D11: makes one event of a record that is read twice', async () => {
  await send([event('once')], { partition: 0 });
  await expectDelivered(['once']);
  await godwit.stop();
  await tell('rewind', inbox);
  await godwit.start();
  await expectDelivered(['once']);
});

it('reads an inbox that was deleted and made again, and its partitions that are added later', async () => {
  const time = Date.now();
  const remake = async () => {
    await eventually(async () => {
      const { services } = await godwit.api.must('GET', '/v1/status');
      expect(services).toContainEqual(expect.objectContaining({ name: 'inbox', lag: 0 }));
    });
    await tell('remake', 1);
  };
  await remake();
  await tell('open', 'plain');
  await send([event('old')], { partition: 0, time });
  await expectDelivered(['old']);

  await remake();
  await tell('open', 'plain');
  const fresh = ['new 1', 'new 2', 'new 3'];
  await send(
    fresh.map((data) => event(data)),
    { partition: 0, time },
  );
  await expectDelivered(['old', ...fresh]);

  await tell('grow', 5);
  await send(['x'.repeat(3 << 20), event('far')], { partition: 4 });
  await expectDelivered(['old', ...fresh, 'far'], 4);
  expect(await rejected()).toContainEqual(
    expect.objectContaining({ source: `${inbox}/4/0`, error: 'PayloadTooLarge' }),
  );
});
