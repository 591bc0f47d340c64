import { eventually, startReceiver, TestGodwit } from '@godwit/testing';

let godwit, receiver, org;

// With one partition and a timeout longer than any test, whatever waited for a stuck endpoint would never arrive.
beforeAll(async () => {
  godwit = await TestGodwit.start({
    GODWIT_PARTITIONS: '1',
    GODWIT_REQUEST_TIMEOUT: '5m',
    GODWIT_RETRY_SCHEDULE: '100ms,100ms,100ms,100ms,100ms,100ms,1h',
  });
});
afterAll(() => godwit.kill());
beforeEach(async () => {
  [receiver, org] = await Promise.all([startReceiver(), godwit.api.newOrganization()]);
});
afterEach(() => receiver.close());

const idsAt = (path) => receiver.requestsTo(path).map(({ id }) => id);
const backlog = async ({ id }) =>
  Number((await godwit.sql(`SELECT count(*) FROM scheduler.deliveries WHERE endpoint_id = '${id}'`))[0].count);

it('D9, D10: a hanging endpoint delays no other, and gets its backlog once when it answers again', async () => {
  const repaired = Promise.withResolvers();
  receiver.answer('/stuck', () => repaired.promise);
  const stuck = await org.addEndpoint(receiver.url('/stuck'));
  await org.addEndpoint(receiver.url('/sound'));
  const ids = (await org.publishMany(3000)).toSorted();

  await eventually(() => expect(idsAt('/sound')).toHaveLength(3000));
  await eventually(async () => expect(await backlog(stuck)).toBe(3000 - 16));
  expect(idsAt('/stuck')).toHaveLength(16);

  repaired.resolve(204);
  await eventually(async () => expect(await backlog(stuck)).toBe(0));
  expect(idsAt('/stuck').toSorted()).toEqual(ids);
  await eventually(async () => {
    const attempts = await org.attempts(stuck);
    expect(attempts.filter((each) => each.attempt_number === 1 && each.trigger === 'initial')).toHaveLength(3000);
  });
});

it("D9: one organization's burst is set aside, and another's event passes it", async () => {
  const other = await godwit.api.newOrganization();
  await other.addEndpoint(receiver.url('/other'));
  const burst = await startReceiver();
  for (let index = 0; index < 100; index++) await org.addEndpoint(burst.url());
  await org.publishMany(500);
  await other.publish();

  const arrivedBefore = await eventually(() => {
    expect(idsAt('/other')).toHaveLength(1);
    return burst.requests.length;
  });
  expect(arrivedBefore).toBeLessThan(50_000 / 2);
  await org.must('DELETE', `/v1/organizations/${org.id}`);
  await burst.close();
});

it('D10: deliveries over the rate limit wait, and use no attempt', async () => {
  const endpoint = await org.addEndpoint(receiver.url(), { rate_limit: 20 });
  const ids = await org.publishMany(60);

  const attempts = await eventually(async () => {
    const found = await org.attempts(endpoint);
    expect(found).toHaveLength(60);
    return found;
  });
  expect(idsAt('/').toSorted()).toEqual(ids.toSorted());
  expect(attempts.filter((each) => each.status !== 'delivered' || each.attempt_number !== 1)).toEqual([]);
  const starts = attempts.map((each) => Date.parse(each.attempted_at));
  for (const [index, start] of starts.slice(20).entries()) expect(starts[index] - start).toBeGreaterThanOrEqual(990);
});

it('D10: concurrency grows for a slow endpoint that copes', async () => {
  receiver.answer('/', () => new Promise((resolve) => setTimeout(resolve, 300, 204)));
  await org.addEndpoint(receiver.url());
  await org.publishMany(600);

  await eventually(() => expect(idsAt('/')).toHaveLength(600));
  expect(receiver.peakConcurrency('/')).toBeGreaterThan(32);
});
