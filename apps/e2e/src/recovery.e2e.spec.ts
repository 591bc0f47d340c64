import { eventually, startMailServer, startReceiver, TestGodwit } from '@godwit/testing';

let godwit, mail, receiver, org, owner, endpoint;

beforeAll(async () => {
  mail = await startMailServer();
  godwit = await TestGodwit.start({
    ...mail.settings,
    GODWIT_RETRY_SCHEDULE: '50ms,50ms',
    GODWIT_PAUSE_AFTER: '3s',
    GODWIT_REQUEST_TIMEOUT: '5m',
  });
});
afterAll(() => Promise.all([godwit.kill(), mail.close()]));
beforeEach(async () => {
  owner = `${crypto.randomUUID()}@example.com`;
  [receiver, org] = await Promise.all([startReceiver(), godwit.api.newOrganization({ owner_emails: [owner] })]);
  endpoint = await org.addEndpoint(receiver.url());
});
afterEach(() => receiver.close());

const path = (rest = '') => `/v1/webhooks/${endpoint.id}${rest}`;
const status = async () => (await org.must('GET', path())).status;
const becomes = (expected) => eventually(async () => expect(await status()).toBe(expected));
const causes = async () => (await org.all(path('/health'))).map(({ cause }) => cause).toReversed();
const subjects = () => mail.mailsTo(owner).map(({ subject }) => subject);
const logged = (count) => eventually(async () => expect(await org.attempts(endpoint)).toHaveLength(count));
const waiting = () => godwit.sql(`SELECT FROM scheduler.deliveries WHERE endpoint_id = '${endpoint.id}'`);
const replay = async (body) => {
  await org.must('POST', path('/replay'), body);
  return (await org.finishedReplays(endpoint))[0];
};

it('an outage from the first failure to full recovery, by the steps of the email', async () => {
  const stored = [];
  const working = ({ id, headers }) => (headers['webhook-test'] || stored.push(id), 204);
  receiver.answer('/', working);
  const published = [await org.publish()];
  await logged(1);

  // The receiver breaks. Its owner is told once, however many deliveries fail.
  receiver.answer('/', 500);
  published.push(...(await org.publishMany(3)));
  await eventually(() => expect(subjects()).toContainEqual(expect.stringMatching(/is failing$/)));
  expect(await causes()).toContain('attempt_failed');

  // It stays broken, and is paused.
  await eventually(async () => {
    published.push(await org.publish());
    expect(await status()).toBe('paused');
  });
  await eventually(() => expect(subjects()).toHaveLength(2));
  const missed = await org.publishMany(3);
  published.push(...missed);

  // Neither the repair nor a replay changes that.
  receiver.answer('/', working);
  expect(await replay({ include_missed: true })).toMatchObject({ stop_reason: 'requested_while_paused', selected: 0 });
  expect((await org.must('POST', path('/test'))).status).toBe('delivered');
  await eventually(async () => expect(await waiting()).toEqual([]));
  await eventually(async () => expect(await org.all('/v1/events', { state: 'pending' })).toEqual([]));
  expect([await status(), stored]).toEqual(['paused', [published[0]]]);

  await org.must('PATCH', path(), { status: 'active' });
  const [, since] = /replay since (\S+),/.exec(mail.mailsTo(owner)[1].text);
  const lost = published.length - 1;
  expect(await replay({ since, include_missed: true })).toMatchObject({ selected: lost, delivered: lost });

  expect(stored.toSorted()).toEqual(published.toSorted());
  await eventually(async () => expect(await org.all('/v1/events', { state: 'delivered' })).toHaveLength(stored.length));
  expect([await status(), await causes()]).toEqual(['active', ['attempt_failed', 'paused_automatically', 'resumed']]);
  expect(subjects()).toEqual([expect.stringMatching(/is failing$/), expect.stringMatching(/has been paused$/)]);
});

it('P5, P6: only a redelivery that succeeds counts for health, and a retry that then fails revives nothing', async () => {
  const redeliver = async (answer, id) => {
    const before = (await org.attempts(endpoint)).length;
    receiver.answer('/', answer);
    await org.must('POST', path(`/events/${id}/resend`));
    await logged(before + 1);
  };
  const delivered = await org.publish();
  await logged(1);
  await redeliver(500, delivered);

  const retry = Promise.withResolvers();
  receiver.answer('/', (_request, _response, nth) => (nth === 3 ? 503 : retry.promise));
  const id = await org.publish();
  await eventually(() => expect(receiver.requests).toHaveLength(4));
  await logged(3);
  await becomes('degraded');
  await redeliver(500, id);
  expect((await org.must('GET', path('/health'))).last_error).toContain('503');

  receiver.answer('/', 204);
  expect(await replay()).toMatchObject({ selected: 1, delivered: 1 });
  await becomes('active');
  expect(await causes()).toEqual(['attempt_failed', 'redelivery_succeeded']);

  retry.resolve(500);
  await logged(6);
  // Resets the failure clock, which would otherwise run out on a slow machine.
  await org.must('POST', path('/test'));
  // The scheduler reads in order, so it has seen that failure once it has retried a later one.
  receiver.answer('/', (_request, _response, nth) => (nth === 8 ? 500 : 204));
  const later = await org.publish();
  await logged(8);
  await eventually(async () => expect(await waiting()).toEqual([]));
  expect(receiver.requests.slice(7).map((request) => request.id)).toEqual([later, later]);
});
