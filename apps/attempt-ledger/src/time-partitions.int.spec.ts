import { openDatabase } from '@godwit/postgres';
import { readSettings } from '@godwit/runtime';
import { newTestInstall } from '@godwit/testing';
import { schema } from './ledger.module.ts';
import { LedgerStore } from './ledger.store.ts';
import { TimePartitions } from './time-partitions.ts';

const HOUR = 3_600_000;

it('L2: replicas make and drop partitions at once, while rows are written, and leave what is not yet three days old', async () => {
  const settings = readSettings(await newTestInstall());
  const sources = await Promise.all([1, 2, 3].map(() => openDatabase(settings, schema)));
  const replicas = sources.map((dataSource) => ({ dataSource, partitions: new TimePartitions(settings, dataSource) }));
  const start = (Math.ceil(Date.now() / (3 * HOUR)) + 1) * 3 * HOUR;
  const write = async ({ dataSource, partitions }, hours) => {
    const events = hours.map((hour) => ({
      organizationId: 'a',
      eventId: String(hour),
      eventType: 't',
      acceptedAt: start + hour * HOUR,
      body: Buffer.from('{}'),
    }));
    await partitions.cover(events.map(({ acceptedAt }) => acceptedAt));
    await dataSource.transaction((transaction) => new LedgerStore(partitions).addEvents(transaction, events));
  };

  await Promise.all(replicas.map((replica) => write(replica, [0, 5, 11, 12, 30])));
  await Promise.all(
    replicas.flatMap((replica) => [replica.partitions.dropExpired(start + 84 * HOUR), write(replica, [31, 84])]),
  );

  const left = await sources[0].query('SELECT event_id::int AS id FROM ledger.events ORDER BY 1');
  expect(left.map(({ id }) => id)).toEqual([12, 30, 31, 84]);
  await Promise.all(
    replicas.map(({ partitions, dataSource }) => partitions.onModuleDestroy().then(() => dataSource.destroy())),
  );
});
