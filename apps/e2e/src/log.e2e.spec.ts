import { freePort } from '@godwit/servers';
import { allServices, eventually, startReceiver, TestGodwit } from '@godwit/testing';

let godwit, scheduler, receiver;

beforeAll(async () => {
  const services = allServices.filter((name) => name !== 'scheduler');
  const GODWIT_METRICS_PORT = String(await freePort());
  [godwit, receiver] = await Promise.all([
    TestGodwit.start({ GODWIT_RETRY_SCHEDULE: '10ms', GODWIT_THROTTLE_WAIT: '1h', GODWIT_METRICS_PORT }, services),
    startReceiver(),
  ]);
  scheduler = await godwit.startBeside(['scheduler'], { GODWIT_METRICS_PORT: '' });
  receiver.answer('/broken', 500);
  receiver.answer('/busy', 429);
});
afterAll(() => Promise.all([godwit.kill(), scheduler.kill(), receiver.close()]));

const ids = (events) => events.map(({ id }) => id);
const listed = async (org, query = {}) => ids(await org.all('/v1/events', query));
const total = (series, field) => series.reduce((sum, step) => sum + step[field], 0);

describe('an organization with a delivery in every state', () => {
  let org, good, broken, busy, paused, gone;

  beforeAll(async () => {
    org = await godwit.api.newOrganization();
    good = await org.addEndpoint(receiver.url(), { events: ['a', 'b'] });
    broken = await org.addEndpoint(receiver.url('/broken'), { events: ['b'] });
    busy = await org.addEndpoint(receiver.url('/busy'), { events: ['c'] });
    paused = await org.addEndpoint(receiver.url(), { events: ['c'] });
    gone = await org.addEndpoint(receiver.url('/busy'), { events: ['a'] });
    await org.must('PATCH', `/v1/webhooks/${paused.id}`, { status: 'paused' });
    await org.must(
      'POST',
      '/v1/events',
      `{"organization_id":"${org.id}","id":"1","type":"a","data":{"n":9007199254740993, "p":1.10,"s":"\\u0000🐦"}}`,
    );
    for (const [id, type] of ['b', 'c', 'd'].entries()) await org.publish({ id: String(id + 2), type });
    await eventually(async () => expect(await org.attempts(gone)).toHaveLength(1));
    await org.must('DELETE', `/v1/webhooks/${gone.id}`);
    await eventually(async () =>
      expect((await org.all('/v1/events')).map(({ states }) => states)).toEqual([
        ['unmatched'],
        ['pending', 'missed'],
        ['delivered', 'failed'],
        ['delivered', 'cancelled'],
      ]),
    );
  });

  it('L4, D6: shows the body that was signed, and what became of it at each endpoint', async () => {
    const event = await org.must('GET', '/v1/events/1');
    expect(event.body).toBe(receiver.requests.find(({ id }) => id === '1').body.toString());
    expect(event.body).toContain('{"n":9007199254740993, "p":1.10,');
    expect(Object.fromEntries(event.deliveries.map((each) => [each.webhook_id, each.state]))).toEqual({
      [good.id]: 'delivered',
      [gone.id]: 'cancelled',
    });
  });

  it('L4: every combination of filters finds what the whole list shows', async () => {
    const all = await org.all('/v1/events');
    for (const state of [undefined, 'delivered', 'pending', 'failed', 'missed', 'cancelled', 'unmatched']) {
      for (const endpoint of [undefined, good.id, busy.id, gone.id]) {
        for (const more of [{}, { type: 'b' }, { id: '1' }]) {
          const expected = all.filter(
            (event) =>
              Object.entries(more).every(([field, value]) => event[field] === value) &&
              (endpoint
                ? event.deliveries.some((each) => each.webhook_id === endpoint && each.state === (state ?? each.state))
                : !state || event.states.includes(state)),
          );
          const query = { ...more, ...(state && { state }), ...(endpoint && { webhook_id: endpoint }) };
          expect([query, await listed(org, query)]).toEqual([query, ids(expected)]);
        }
      }
    }
    const { accepted_at: time } = all[1];
    expect(await listed(org, { after: time })).toEqual(ids(all.filter((event) => event.accepted_at > time)));
    expect(await listed(org, { before: time })).toEqual(ids(all.filter((event) => event.accepted_at < time)));
  });

  it.each(['', '&state=delivered'])('pages both ways through /v1/events?limit=1%s', async (filter) => {
    const page = (cursor = '') => org.must('GET', `/v1/events?limit=1${filter}${cursor}`);
    const first = await page();
    const second = await page(`&starting_after=${first.next_cursor}`);
    expect(ids([...first.data, ...second.data])).toEqual(filter ? ['2', '1'] : ['4', '3']);
    expect(await page(`&ending_before=${second.prev_cursor}`)).toEqual(first);
  });

  it('shows another organization none of it', async () => {
    const other = await godwit.api.newOrganization();
    expect(await listed(other, { webhook_id: good.id })).toEqual([]);
    for (const path of ['/v1/events/1', '/v1/events/%00', `/v1/webhooks/${good.id}/stats`])
      expect((await other.call('GET', path)).status).toBe(404);
  });

  it('counts outcomes over every range, with the backlog and what was missed', async () => {
    const stats = (endpoint, range = '1h') => org.must('GET', `/v1/webhooks/${endpoint.id}/stats?range=${range}`);
    for (const range of ['1h', '6h', '24h', 'retention'])
      await eventually(async () => expect(total((await stats(broken, range)).series, 'failed')).toBe(2));
    const durations = (await org.attempts(broken)).map((attempt) => attempt.response_duration_ms);
    expect(Math.max(...(await stats(broken)).series.map((step) => step.max_duration_ms))).toBe(Math.max(...durations));
    const [{ next_attempt_at }] = await org.attempts(busy);
    expect((await stats(busy)).backlog).toEqual({
      due: { count: 0, capped: false },
      scheduled: { count: 1, capped: false },
      earliest_due_at: next_attempt_at,
    });
    expect((await stats(paused)).missed).toEqual({ count: 1, capped: false });

    expect((await org.must('GET', '/v1/stats')).webhooks).toMatchObject([
      { webhook_id: broken.id, success_rate: 0, last_failure: { event_id: '2', response_status_code: 500 } },
      { webhook_id: busy.id, failed: 1 },
      { webhook_id: good.id, delivered: 2, success_rate: 1, last_failure: null },
      { webhook_id: paused.id, success_rate: null },
    ]);
  });

  it('shows the operator the throughput, the worst endpoints and services without lag', async () => {
    await eventually(async () => {
      const status = await godwit.api.must('GET', '/v1/status');
      expect(status).toMatchObject({ oldest_overdue_delivery: null, rejected_inbox_records: 0, unavailable: [] });
      expect(status.services.filter(({ state, lag }) => state !== 'up' || lag !== 0)).toEqual([
        { name: 'notifier', state: 'off', lag: null, topics: [] },
      ]);
      expect(
        ['accepted', 'delivered', 'failed', 'missed'].map((field) => total(status.throughput.series, field)),
      ).toEqual([4, 2, 4, 1]);
      expect(status.worst_endpoints).toMatchObject([
        { webhook_id: broken.id, organization_id: org.id, last_failure: { response_status_code: 500 } },
        { webhook_id: busy.id },
      ]);
    });
  });

  it('gives the alerts no cause in a notifier that is off', async () => {
    await eventually(async () => {
      const metrics = await (await fetch(`http://127.0.0.1:${godwit.settings.GODWIT_METRICS_PORT}/metrics`)).text();
      expect(metrics).toContain('godwit_consumer_up{group="dispatcher"} 1');
      expect(metrics).not.toContain('group="notifier"');
    });
  });

  it('starts a deleted organization afresh when its id is used again at once', async () => {
    await godwit.api.must('DELETE', `/v1/organizations/${org.id}`);
    await godwit.api.newOrganization({}, org.id);
    expect(await listed(org)).toEqual([]);
    await org.publish({ id: '1', type: 'other' });

    await eventually(async () =>
      expect(await org.all('/v1/events')).toMatchObject([{ id: '1', type: 'other', states: ['unmatched'] }]),
    );
    await eventually(async () =>
      expect(
        await godwit.sql('SELECT event_id FROM ledger.events UNION ALL SELECT event_id FROM ledger.attempts'),
      ).toEqual([{ event_id: '1' }]),
    );
  });
});

it("P11: does not resend a deleted organization's event while the log has yet to hear of the deletion", async () => {
  const org = await godwit.api.newOrganization();
  await org.publish({ id: 'private' });
  await eventually(() => org.must('GET', '/v1/events/private'));
  await godwit.sql('ALTER TABLE ledger.deleted_organizations ADD CONSTRAINT behind CHECK (false) NOT VALID');
  await godwit.api.must('DELETE', `/v1/organizations/${org.id}`);
  await godwit.api.newOrganization({}, org.id);
  const endpoint = await org.addEndpoint(receiver.url());
  const { status } = await org.call('POST', `/v1/webhooks/${endpoint.id}/events/private/resend`);
  await godwit.sql('ALTER TABLE ledger.deleted_organizations DROP CONSTRAINT behind');
  expect(status).toBe(404);
});

it('shows the oldest overdue delivery, and then a service that is down', async () => {
  const org = await godwit.api.newOrganization();
  const endpoint = await org.addEndpoint(receiver.url(), { rate_limit: 1 });
  await org.publishMany(200);
  const status = () => godwit.api.must('GET', '/v1/status');
  const backlog = async () => (await org.must('GET', `/v1/webhooks/${endpoint.id}/stats`)).backlog;
  await eventually(async () => expect((await backlog()).due.count).toBeGreaterThan(100));
  expect((await status()).oldest_overdue_delivery).toMatchObject({ organization_id: org.id, webhook_id: endpoint.id });

  await scheduler.stop();
  await org.publish();
  await eventually(async () => {
    const { services, unavailable } = await status();
    expect(services.filter(({ state, lag }) => state === 'down' && lag > 0)).toMatchObject([{ name: 'scheduler' }]);
    expect(unavailable).toEqual(['oldest_overdue_delivery']);
  });
  expect(await backlog()).toBeNull();
});
