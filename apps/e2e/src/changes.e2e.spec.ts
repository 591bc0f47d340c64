import { eventually, startReceiver, TestGodwit } from '@godwit/testing';

let godwit, secondGateway, receiver, org;

beforeAll(async () => {
  godwit = await TestGodwit.start({ GODWIT_RETRY_SCHEDULE: '100ms,1h' });
  secondGateway = await godwit.startBeside(['gateway']);
});
afterAll(() => Promise.all([godwit.kill(), secondGateway.kill()]));
beforeEach(async () => {
  [receiver, org] = await Promise.all([startReceiver(), godwit.api.newOrganization()]);
});
afterEach(() => receiver.close());

const idsAt = (path) => receiver.requestsTo(path).map(({ id }) => id);
const waiting = (endpoint) =>
  godwit.sql(`SELECT attempt_number FROM scheduler.deliveries WHERE endpoint_id = '${endpoint.id}'`);

/** An organization's events are read in order, so once a later one has arrived, every earlier one has been sent. */
async function settle() {
  await org.addEndpoint(receiver.url('/last'), { events: ['last'] });
  const id = await org.publish({ type: 'last' });
  await eventually(() => expect(idsAt('/last')).toContain(id));
}

describe('D8: a change holds for every event published after its answer', () => {
  it('for a new endpoint, which gets no earlier event', async () => {
    const expected = [];
    for (let round = 0; round < 25; round++) {
      const type = `round.${round}`;
      await org.publish({ type });
      await org.addEndpoint(receiver.url(`/${round}`), { events: [type] });
      expected.push([(await secondGateway.api.must('POST', '/v1/events', org.event({ type }))).id]);
    }
    await eventually(() => expect(expected.map((_ids, round) => idsAt(`/${round}`))).toEqual(expected));
  });

  it('for a URL, subscriptions and a deletion', async () => {
    const endpoint = await org.addEndpoint(receiver.url('/old'), { events: ['a'] });
    await org.must('PATCH', `/v1/webhooks/${endpoint.id}`, { url: receiver.url('/new'), events: ['b.*'] });
    await org.publish({ type: 'a' });
    const wanted = await org.publish({ type: 'b.c' });
    await eventually(() => expect(idsAt('/new')).toEqual([wanted]));

    await org.must('DELETE', `/v1/webhooks/${endpoint.id}`);
    await org.publish({ type: 'b.c' });
    await settle();
    expect([idsAt('/old'), idsAt('/new')]).toEqual([[], [wanted]]);
  });

  it('for a retry, which uses the current URL', async () => {
    const answer = Promise.withResolvers();
    receiver.answer('/old', () => answer.promise);
    const endpoint = await org.addEndpoint(receiver.url('/old'));
    const id = await org.publish();
    await eventually(() => expect(idsAt('/old')).toEqual([id]));
    await org.must('PATCH', `/v1/webhooks/${endpoint.id}`, { url: receiver.url('/new') });
    answer.resolve(500);

    await eventually(() => expect([idsAt('/old'), idsAt('/new')]).toEqual([[id], [id]]));
  });

  it('for pending retries, which a deletion cancels, also of a request under way', async () => {
    const answer = Promise.withResolvers();
    receiver.answer('/', (_request, _response, nth) => (nth <= 2 ? 500 : answer.promise));
    const endpoint = await org.addEndpoint(receiver.url(), { events: ['thing.*'] });
    await org.publish();
    await eventually(async () => expect(await waiting(endpoint)).toEqual([{ attempt_number: 3 }]));
    await org.publish();
    await eventually(() => expect(idsAt('/')).toHaveLength(3));

    await org.must('DELETE', `/v1/webhooks/${endpoint.id}`);
    answer.resolve(500);
    await eventually(async () =>
      expect(await godwit.sql(`SELECT FROM ledger.attempts WHERE endpoint_id = '${endpoint.id}'`)).toHaveLength(3),
    );
    await eventually(async () => expect(await waiting(endpoint)).toEqual([]));
    expect(idsAt('/')).toHaveLength(3);
  });

  it('for a deleted organization', async () => {
    await org.addEndpoint(receiver.url('/gone'));
    await org.must('DELETE', `/v1/organizations/${org.id}`);
    await org.publish();
    await godwit.api.newOrganization({}, org.id);
    await settle();
    expect(idsAt('/gone')).toEqual([]);
  });
});

describe('D11: an id that the caller chose', () => {
  beforeEach(() => org.addEndpoint(receiver.url(), { events: ['thing.*'] }));

  it('makes one event, also when two gateways get it at the same moment', async () => {
    const ids = Array.from({ length: 20 }, (_, index) => `order-${index}`);
    const answers = await Promise.all(
      [godwit, secondGateway, godwit, secondGateway].flatMap(({ api }, turn) => [
        ...ids.map(async (id) => [(await api.must('POST', '/v1/events', org.event({ id }))).id]),
        api
          .must('POST', '/v1/events/batch', {
            events: (turn < 2 ? ids : ids.toReversed()).map((id) => org.event({ id })),
          })
          .then((answer) => answer.ids),
      ]),
    );
    expect(answers.flat().toSorted()).toEqual(ids.flatMap((id) => Array(8).fill(id)).toSorted());
    await settle();
    await eventually(() => expect(idsAt('/').toSorted()).toEqual(ids.toSorted()));
  });

  it.each([[{ type: 'thing.other' }], [{ data: { other: true } }]])('is refused with %j', async (difference) => {
    await org.publish({ id: 'a' });
    const { status, body } = await org.call('POST', '/v1/events', org.event({ id: 'a', ...difference }));
    expect([status, body.error.name, body.error.type]).toEqual([409, 'EventIdConflict', 'conflict_error']);
  });

  it('refuses a whole batch for one conflict, which then has claimed and sent nothing', async () => {
    await org.publish({ id: 'taken' });
    const events = [org.event(), org.event({ id: 'free', data: 1 }), org.event({ id: 'taken', data: 1 })];
    expect((await org.call('POST', '/v1/events/batch', { events })).body.error.param).toBe('events[2].id');
    await org.publish({ id: 'free', data: 2 });
    await settle();
    await eventually(() => expect(idsAt('/').toSorted()).toEqual(['free', 'taken']));
  });

  it("is that organization's alone", async () => {
    await org.publish({ id: 'shared', data: 1 });
    expect(await (await godwit.api.newOrganization()).publish({ id: 'shared', data: 2 })).toBe('shared');
  });

  it('is written again, with its first body, when a gateway died before it marked the claim', async () => {
    await org.publish({ id: 'a' });
    await godwit.sql(
      `INSERT INTO gateway.open_rounds SELECT DISTINCT round FROM gateway.event_claims WHERE organization_id = '${org.id}'`,
    );
    await Promise.all(
      [godwit, secondGateway, godwit].map(({ api }) => api.must('POST', '/v1/events', org.event({ id: 'a' }))),
    );
    await settle();
    await eventually(() => expect(idsAt('/')).toEqual(['a', 'a']));
    expect(receiver.requests[1].body).toEqual(receiver.requests[0].body);
  });
});
