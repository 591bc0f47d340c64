import { eventually, startReceiver, TestGodwit } from '@godwit/testing';

let godwit, receiver;

beforeAll(async () => {
  [godwit, receiver] = await Promise.all([
    TestGodwit.start({ GODWIT_RETENTION: '6s', GODWIT_RETRY_SCHEDULE: '11s' }),
    startReceiver(),
  ]);
});
afterAll(() => Promise.all([godwit.kill(), receiver.close()]));

const rowsIn = async (table) => (await godwit.sql(`SELECT FROM ${table}`)).length;

it('L2: events, attempts and chosen ids are removed after the retention, and a pending delivery keeps its payload', async () => {
  receiver.answer('/', (_request, _response, nth) => (nth === 1 ? 500 : 204));
  const org = await godwit.api.newOrganization();
  const endpoint = await org.addEndpoint(receiver.url());
  await org.publish({ id: 'chosen', data: 'kept' });
  const tables = ['ledger.events', 'ledger.attempts', 'ledger.kept_payloads', 'gateway.event_claims'];
  for (const table of tables) await eventually(async () => expect(await rowsIn(table)).toBe(1));

  await eventually(() => expect(receiver.requests).toHaveLength(2));
  expect(receiver.requests[1].body).toEqual(receiver.requests[0].body);
  await eventually(async () => expect(await org.attempts(endpoint)).toMatchObject([{ attempt_number: 2 }]));

  for (const table of tables) await eventually(async () => expect(await rowsIn(table)).toBe(0));
  expect(await org.attempts(endpoint)).toEqual([]);
  await eventually(async () => expect(await rowsIn('pg_class WHERE relispartition')).toBe(0));
});

it('L3: a delivery that has waited the whole retention for its turn is missed, and leaves the scheduler', async () => {
  const org = await godwit.api.newOrganization();
  await org.addEndpoint(receiver.url('/slow'), { rate_limit: 1 });
  await org.publishMany(100);

  await eventually(async () => expect(await rowsIn('ledger.setbacks WHERE missed')).toBeGreaterThan(50));
  await eventually(async () => expect(await rowsIn('scheduler.deliveries')).toBe(0));
  expect(receiver.requestsTo('/slow').length).toBeLessThan(50);
});
