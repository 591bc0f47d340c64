import { openDatabase } from '@godwit/postgres';
import { readSettings } from '@godwit/runtime';
import { eventually, newTestInstall } from '@godwit/testing';
import { schema } from '../gateway.module.ts';
import { ReservedPool } from '../reserved-pool.ts';
import { ClaimStore } from './claim.store.ts';
import { claimOf } from './claims.ts';

let database, store;

beforeAll(async () => {
  const settings = readSettings(await newTestInstall());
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
