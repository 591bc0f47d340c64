import { allServices, eventually, startReceiver, TestGodwit } from '@godwit/testing';

let processes, receiver;

beforeEach(async () => {
  processes = [];
  receiver = await startReceiver();
});
afterEach(() => Promise.all([...processes.map((each) => each.kill()), receiver.close()]));

const idsAt = (path) => receiver.requestsTo(path).map(({ id }) => id);
const tracked = (godwit) => (processes.push(godwit), godwit);
const allBut = (...services) => allServices.filter((service) => !services.includes(service));

it('D7, D13: after kill -9 only unanswered requests are sent again, though one of them pinned the offset', async () => {
  const godwit = tracked(await TestGodwit.start({ GODWIT_REQUEST_TIMEOUT: '5m', GODWIT_RETRY_SCHEDULE: '1h' }));
  const org = await godwit.api.newOrganization();
  receiver.answer('/hanging', 'hang');
  receiver.answer('/failing', 500);
  await org.addEndpoint(receiver.url('/hanging'), { events: ['first'] });
  const endpoints = [await org.addEndpoint(receiver.url('/sound')), await org.addEndpoint(receiver.url('/failing'))];
  const ids = [await org.publish({ type: 'first' })];

  for (const crashes of [1, 2]) {
    ids.push(...(await org.publishMany(200)));
    for (const endpoint of endpoints)
      await eventually(async () => expect(await org.attempts(endpoint)).toHaveLength(ids.length));
    await godwit.kill();
    await godwit.start();
    await eventually(() => expect(idsAt('/hanging')).toEqual(Array(crashes + 1).fill(ids[0])));
  }

  ids.push(await org.publish());
  for (const path of ['/sound', '/failing'])
    await eventually(() => expect(idsAt(path).toSorted()).toEqual(ids.toSorted()));
});

it('D7: accepted events outlive a gateway that is killed, and a log that is down holds nothing up', async () => {
  const gateway = tracked(await TestGodwit.start({ GODWIT_RETRY_SCHEDULE: '50ms' }, ['gateway']));
  const org = await gateway.api.newOrganization();
  receiver.answer('/', (_request, _response, nth) => (nth === 1 ? 500 : 204));
  const endpoint = await org.addEndpoint(receiver.url());
  const ids = await org.publishMany(100);
  expect((await org.call('GET', `/v1/webhooks/${endpoint.id}/attempts`)).status).toBe(503);
  await gateway.kill();

  tracked(await gateway.startBeside(allBut('gateway', 'attempt-ledger')));
  await eventually(() => expect(idsAt('/')).toHaveLength(101));
  expect(new Set(idsAt('/'))).toEqual(new Set(ids));

  tracked((await Promise.all([gateway.startBeside(['attempt-ledger']), gateway.start()]))[0]);
  await eventually(async () => expect(await org.attempts(endpoint)).toHaveLength(101));
  expect(idsAt('/')).toHaveLength(101);
});

it('D13: a clean stop in the middle of deliveries, retries and a backlog repeats nothing', async () => {
  const godwit = tracked(await TestGodwit.start({ GODWIT_RETRY_SCHEDULE: '200ms' }));
  const org = await godwit.api.newOrganization();
  const failed = new Set();
  receiver.answer(
    '/flaky',
    ({ id }) => new Promise((resolve) => setTimeout(resolve, 100, failed.has(id) ? 204 : (failed.add(id), 500))),
  );
  const flaky = await org.addEndpoint(receiver.url('/flaky'));
  const limited = await org.addEndpoint(receiver.url('/limited'), { rate_limit: 100 });
  const ids = (await org.publishMany(500)).toSorted();

  await eventually(() => expect(idsAt('/limited').length).toBeGreaterThan(150));
  expect(await godwit.stop()).toBe(0);
  await godwit.start();

  await eventually(
    async () => expect([(await org.attempts(flaky)).length, (await org.attempts(limited)).length]).toEqual([1000, 500]),
    60_000,
  );
  await eventually(async () => expect(await godwit.sql('SELECT FROM scheduler.deliveries')).toEqual([]));
  expect(idsAt('/limited').toSorted()).toEqual(ids);
  expect(idsAt('/flaky').toSorted()).toEqual(ids.flatMap((id) => [id, id]));
});

it('D4, D13: a dispatcher that joins repeats only open requests, and their late failures start no retries', async () => {
  const godwit = tracked(await TestGodwit.start({ GODWIT_REQUEST_TIMEOUT: '5m', GODWIT_RETRY_SCHEDULE: '1h' }));
  const late = Promise.withResolvers();
  const orgs = [];
  // One in each partition.
  for (const id of ['a', 'd']) {
    const org = await godwit.api.newOrganization({}, id);
    receiver.answer(`/${id}`, (_request, _response, nth) => (nth === 2 ? late.promise : 204));
    orgs.push([org, await org.addEndpoint(receiver.url(`/${id}`))]);
    for (const count of [1, 2]) {
      await org.publish();
      await eventually(() => expect(idsAt(`/${id}`)).toHaveLength(count));
    }
  }

  tracked(await godwit.startBeside(['dispatcher']));
  await eventually(() => expect(receiver.requests).toHaveLength(5));
  late.resolve(500);
  const [moved, kept] = idsAt('/a').length === 3 ? orgs : orgs.toReversed();
  await eventually(async () =>
    expect(await moved[0].attempts(moved[1], { status: 'failed' })).toMatchObject([{ next_attempt_at: null }]),
  );
  await eventually(async () =>
    expect(await godwit.sql('SELECT endpoint_id FROM scheduler.deliveries')).toEqual([{ endpoint_id: kept[1].id }]),
  );
  expect(receiver.requests).toHaveLength(5);
});

it('refuses to start with another encryption key', async () => {
  const godwit = tracked(await TestGodwit.start({}, ['gateway']));
  await (await godwit.api.newOrganization()).addEndpoint(receiver.url());
  await godwit.stop();

  godwit.settings.GODWIT_ENCRYPTION_KEY = 'another-key-'.repeat(4);
  await expect(godwit.start()).rejects.toThrow(/GODWIT_ENCRYPTION_KEY does not open the stored secrets/);
});
