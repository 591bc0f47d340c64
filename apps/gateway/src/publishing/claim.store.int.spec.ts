import { openDatabase } from '@godwit/postgres';
import { readSettings } from '@godwit/runtime';
import { eventually, newTestInstall } from '@godwit/testing';
import { eraseEvents } from '../events/erasures.ts';
import { schema } from '../gateway.module.ts';
import { ReservedPool } from '../reserved-pool.ts';
import { ClaimStore } from './claim.store.ts';
import { claimOf } from './claims.ts';

let settings, database, store;

beforeAll(async () => {
  settings = readSettings(await newTestInstall());
  database = await openDatabase(settings, schema);
  store = new ClaimStore(settings, new ReservedPool(database.manager));
});
afterAll(async () => {
  await store.onModuleDestroy();
  await database.destroy();
});

const waitingForLock = () =>
  database.query(`SELECT FROM pg_stat_activity WHERE datname = current_database() AND wait_event_type = 'Lock'`);

describe.each(['claimant', 'repeater'])('D7, D11: while the %s of an id writes its event', (writer) => {
  it.each(['works', 'fails'])('the other waits, and writes only if needed, when that write %s', async (end) => {
    const event = { organizationId: 'a', chosenId: `${writer}-${end}`, type: 't', data: Buffer.from('1') };
    const claims = [claimOf(event, Date.now())];
    const rounds = [await store.open(claims, () => true), await store.open(claims, () => true)];
    if (writer === 'repeater') rounds.reverse();

    const written = [];
    const disk = Promise.withResolvers();
    const write = (stored) => (unpublished) => {
      written.push(unpublished.length);
      return stored;
    };
    const first = store.publishOnce(rounds[0], claims, write(disk.promise));
    await eventually(() => expect(written).toEqual([1]));
    const second = store.publishOnce(rounds[1], claims, write(undefined));
    await eventually(async () => expect(await waitingForLock()).toHaveLength(1));
    expect(written).toEqual([1]);

    if (end === 'works') disk.resolve();
    else disk.reject(new Error('Kafka is away.'));
    await Promise.all([first.catch(() => undefined), second]);
    expect(written).toEqual([1, end === 'works' ? 0 : 1]);
  });
});

it("frees an erased organization's ids at once, and later removes only the claims from before", async () => {
  const taken = async (organizationId, ...ids) => {
    const claims = ids.map((chosenId) => claimOf({ organizationId, chosenId, type: 't', data: Buffer.from('1') }, 0));
    return [...(await store.open(claims, () => true)).earlier.keys()];
  };
  for (const organizationId of ['erased', 'other']) await taken(organizationId, '1', '2');
  await eraseEvents(database.manager, 'erased', settings.retentionMs);
  expect([await taken('erased', '1'), await taken('erased', '1'), await taken('other', '1')]).toEqual([
    [],
    ['erased/1'],
    ['other/1'],
  ]);

  await store.onModuleDestroy();
  store = new ClaimStore(settings, new ReservedPool(database.manager));
  await eventually(async () =>
    expect(await database.query('SELECT tidy FROM gateway.erasures')).toEqual([{ tidy: true }]),
  );
  const left = await database.query(
    `SELECT organization_id || '/' || event_id AS key FROM gateway.event_claims WHERE organization_id <> 'a' ORDER BY 1`,
  );
  expect(left.map(({ key }) => key)).toEqual(['erased/1', 'other/1', 'other/2']);
});
