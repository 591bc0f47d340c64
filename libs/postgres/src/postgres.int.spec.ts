import { topics } from '@godwit/contracts';
import { Cluster } from '@godwit/kafka';
import { readSettings } from '@godwit/runtime';
import { newTestInstall } from '@godwit/testing';
import * as fc from 'fast-check';
import { rowSet } from './columns.ts';
import { copyNew } from './copy.ts';
import { openDatabase } from './database.ts';
import { ForwardMigration } from './forward-migration.ts';
import { epochMs, select } from './sql.ts';
import { CREATE_OFFSETS_TABLE, StoredOffsets } from './stored-offsets.ts';

class Create1700000000000 extends ForwardMigration {
  sql = `${CREATE_OFFSETS_TABLE}; CREATE TABLE seen (position integer);
    CREATE TABLE copied (id int4 PRIMARY KEY, text text, bytea bytea, bool bool, int4 int4, int8 int8, timestamptz timestamptz)`;
}
const schema = { name: 'test', entities: [], migrations: [Create1700000000000] };
let settings, sources;

beforeAll(async () => {
  settings = readSettings(await newTestInstall());
  sources = await Promise.all([1, 2, 3].map(() => openDatabase(settings, schema)));
});
afterAll(() => Promise.all(sources.map((source) => source.destroy())));

it('migrates once when replicas start together, and refuses a schema that is newer', async () => {
  expect(await sources[0].query('SELECT name FROM test.migrations')).toEqual([{ name: 'Create1700000000000' }]);
  await expect(openDatabase(settings, { ...schema, migrations: [] })).rejects.toThrow('A newer Godwit');
});

it('gives PostgreSQL any rows as they are', async () => {
  const row = fc.record({
    text: fc.option(fc.string({ unit: 'grapheme' })),
    bytea: fc.option(fc.uint8Array().map((bytes) => Buffer.from(bytes))),
    bool: fc.option(fc.boolean()),
    int4: fc.option(fc.integer()),
    int8: fc.option(fc.maxSafeInteger()),
    timestamptz: fc.option(fc.integer({ min: Date.parse('0001-01-01T00:00:00Z'), max: Date.UTC(9999, 11) })),
  });
  const types = ['text', 'bytea', 'bool', 'int4', 'int8', 'timestamptz'];
  await fc.assert(
    fc.asyncProperty(fc.array(row), async (rows) => {
      const columns = Object.fromEntries(types.map((type) => [type, [type, (each) => each[type]]]));
      const { sql, parameters } = rowSet(rows, columns);
      const selectAll = `SELECT text, bytea, bool, int4, int8, ${epochMs('given.timestamptz')} AS timestamptz FROM`;
      expect(await select(sources[0].manager, `${selectAll} ${sql}`, parameters)).toEqual(rows);

      // The second copy meets the rows of the first, and adds only the rest.
      const copied = await sources[0].transaction(async (transaction) => {
        await transaction.query('DELETE FROM test.copied');
        for (const some of [rows.slice(0, 2), rows])
          await copyNew(transaction, 'test.copied', some, { ...columns, id: ['int4', (each) => rows.indexOf(each)] });
        return select(transaction, `${selectAll} test.copied given ORDER BY id`);
      });
      expect(copied).toEqual(rows);
    }),
    { seed: 1 },
  );
});

it('fails a copy whose connection dies under it, and goes on with another', async () => {
  const rows = Array.from({ length: 30 }, (_, id) => ({ id, bytea: Buffer.alloc(1_000_000) }));
  const columns = { id: ['int4', ({ id }) => -1 - id], bytea: ['bytea', ({ bytea }) => bytea] };
  const copying = sources[0].transaction(async (transaction) => {
    const [{ pid }] = await transaction.query('SELECT pg_backend_pid() AS pid');
    const killing = sources[1].query('SELECT pg_terminate_backend($1, 5000)', [pid]);
    await copyNew(transaction, 'test.copied', rows, columns).finally(() => killing);
  });
  await expect(copying).rejects.toThrow();
  expect(await sources[0].query('SELECT id FROM test.copied WHERE id < 0')).toEqual([]);
});

it('applies each record once, however batches overlap, and not at all when the write fails', async () => {
  const cluster = await Cluster.open(settings);
  const replicas = sources.map((source) => new StoredOffsets(source, cluster));
  await replicas[0].positions(topics.events, [0]);
  const batch = (...offsets) => ({
    topic: topics.events,
    partition: 0,
    records: offsets.map((offset) => ({ offset })),
    nextOffset: offsets.at(-1) + 1,
  });
  const write = (transaction, records) =>
    transaction.query('INSERT INTO test.seen SELECT unnest($1::int[])', [records.map(({ offset }) => offset)]);

  await expect(
    replicas[0].apply(batch(0), (...given) => write(...given).then(() => Promise.reject(new Error('failed')))),
  ).rejects.toThrow();
  await Promise.all(
    [batch(0, 1), batch(0, 1, 2, 3), batch(0, 1, 2)].map((each, index) => replicas[index].apply(each, write)),
  );
  expect((await sources[0].query('SELECT * FROM test.seen ORDER BY 1')).map(({ position }) => position)).toEqual([
    0, 1, 2, 3,
  ]);
  cluster.onApplicationShutdown();
});
