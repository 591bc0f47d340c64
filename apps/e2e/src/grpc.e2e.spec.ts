import { connect } from 'node:http2';
import { answerOf, eventually, GrpcClient, startReceiver, TestGodwit } from '@godwit/testing';

const MIB = 1024 * 1024;

let godwit, grpc, receiver, admin;
beforeAll(async () => {
  [godwit, receiver] = await Promise.all([TestGodwit.start(), startReceiver()]);
  grpc = new GrpcClient(godwit.settings.GODWIT_GRPC_PORT);
  admin = bearer(godwit.settings.GODWIT_ADMIN_KEY);
});
afterAll(async () => {
  grpc.close();
  await Promise.all([godwit.kill(), receiver.close()]);
});

const bearer = (key) => ({ authorization: `Bearer ${key}` });
const event = (fields) => ({ organization_id: 'nobody', type: 'a.b', data: Buffer.from('{}'), ...fields });
const refusalOf = ({ status, metadata }) => [status, metadata['error-name'], metadata['error-param']];
const resultsOf = ({ messages }) => messages.flatMap(({ results }) => results);

async function newOrganization() {
  const rest = await godwit.api.newOrganization();
  const endpoint = await rest.addEndpoint(receiver.url(`/${rest.id}`));
  const call = (name, request, more) => grpc.call(name, request, { ...admin, 'x-organization-id': rest.id, ...more });
  const arrived = (count) =>
    eventually(() => {
      const requests = receiver.requests.filter(({ path }) => path === `/${rest.id}`);
      expect(requests).toHaveLength(count);
      return requests;
    });
  return { id: rest.id, rest, endpoint, call, arrived };
}

describe('unary calls', () => {
  it('deliver data byte for byte, and list the attempt', async () => {
    const { id, endpoint, call, arrived } = await newOrganization();
    const data = ' {"b":1.10, "a":12345678901234567890,"\\u00e9":"é"}\n';
    const timestamp = { seconds: 1_700_000_000, nanos: 123_456_789 };
    const { body } = await call('PublishEvent', event({ organization_id: id, data: Buffer.from(data), timestamp }));
    const [request] = await arrived(1);
    expect(request.body.toString()).toBe(`{"type":"a.b","timestamp":"2023-11-14T22:13:20.123Z","data":${data}}`);

    const attempts = async (status) => (await call('ListWebhookAttempts', { id: endpoint.id, status })).body.data;
    await eventually(async () =>
      expect(await attempts('ATTEMPT_STATUS_DELIVERED')).toMatchObject([
        { event_id: body.id, trigger: 'TRIGGER_INITIAL', attempted_at: { seconds: expect.any(Number) } },
      ]),
    );
    expect(await attempts('ATTEMPT_STATUS_FAILED')).toBeUndefined();
  });

  it('create, change, page and delete what REST sees', async () => {
    const { rest, endpoint, call } = await newOrganization();
    const fields = { url: receiver.url('/other'), events: ['a.*'], description: 'Mine', rate_limit: 5 };
    const { body } = await call('CreateWebhook', { ...fields, headers: { 'x-a': 'b' } });
    expect(body).toMatchObject({ ...fields, status: 'WEBHOOK_STATUS_ACTIVE', secret: expect.any(String) });

    await call('UpdateWebhook', { id: body.id, status: 'WEBHOOK_STATUS_PAUSED', clear: ['rate_limit'] });
    const seen = await rest.must('GET', `/v1/webhooks/${body.id}`);
    expect(seen).toMatchObject({
      status: 'paused',
      description: 'Mine',
      events: ['a.*'],
      headers: { 'x-a': '********' },
    });
    expect(seen).not.toHaveProperty('rate_limit');

    const query = { limit: 1, order: 'ORDER_ASC', include_total: true };
    const first = (await call('ListWebhooks', query)).body;
    expect(first).toMatchObject({ total: 2, data: [{ id: endpoint.id }] });
    const second = (await call('ListWebhooks', { ...query, starting_after: first.next_cursor })).body;
    expect(second.data).toMatchObject([{ id: body.id }]);

    expect((await call('DeleteWebhook', { id: body.id })).status).toBe('OK');
    expect((await rest.call('GET', `/v1/webhooks/${body.id}`)).status).toBe(404);
  });

  it('answer a repeated idempotency-key from the store', async () => {
    const { call } = await newOrganization();
    const create = (headers) =>
      call('CreateWebhook', { url: receiver.url('/other'), events: ['*'], headers }, { 'idempotency-key': 'once' });
    const first = await create({ a: '1', b: '2' });
    expect(await create({ b: '2', a: '1' })).toMatchObject({
      body: first.body,
      metadata: { 'idempotency-replay': 'true' },
    });
    expect((await create({ a: '3' })).metadata['error-name']).toBe('IdempotencyKeyReuse');

    const publish = async () => (await call('PublishEvent', event(), { 'idempotency-key': 'once' })).body.id;
    expect(await publish()).toBe(await publish());
  });

  it('repeat a stored refusal without nulls for what it lacks, as REST does', async () => {
    const { rest, call } = await newOrganization();
    const overGrpc = () => call('DeleteWebhook', {}, { 'idempotency-key': 'grpc' });
    expect(refusalOf(await overGrpc())).toEqual(refusalOf(await overGrpc()));
    const overRest = async () => {
      const { body } = await rest.call('POST', '/v1/webhooks', '{', { 'idempotency-key': 'rest' });
      return Object.keys(body.error);
    };
    const fields = ['type', 'code', 'name', 'message', 'doc_url', 'request_id'];
    expect([await overRest(), await overRest()]).toEqual([fields, fields]);
  });

  it('fail with the words of REST, whose doc_url leads to the error', async () => {
    const rest = await godwit.api.call('POST', '/v1/events/batch', { events: [event({ data: 1, type: 'a b' })] });
    const { name, code, param, message, doc_url } = rest.body.error;
    expect(await grpc.call('PublishEventBatch', { events: [event({ type: 'a b' })] }, admin)).toMatchObject({
      status: 'INVALID_ARGUMENT',
      details: message,
      metadata: { 'error-name': name, 'error-code': code, 'error-param': param, 'x-request-id': expect.any(String) },
    });
    expect(doc_url).toBe(`${godwit.url}/docs#ValidationError`);
    expect(await (await fetch(doc_url)).text()).toContain('id="ValidationError"');
  });

  const invalid = (param) => ['INVALID_ARGUMENT', 'ValidationError', param];
  const withData = (data) => event({ data: Buffer.from(data) });
  const text = (bytes) => withData(`"${'x'.repeat(bytes)}"`);
  it.each([
    ['no data', 'PublishEvent', event({ data: undefined }), invalid('data')],
    ['data that adds a field', 'PublishEvent', withData('1,"type":"c"'), invalid('data')],
    ['data that is not UTF-8', 'PublishEvent', withData([0x22, 0xff, 0x22]), invalid('data')],
    [
      'deep data',
      'PublishEventBatch',
      { events: [withData('['.repeat(513) + ']'.repeat(513))] },
      invalid('events[0].data'),
    ],
    ['milliseconds as seconds', 'PublishEvent', event({ timestamp: { seconds: 1.8e12 } }), invalid('timestamp')],
    ['a million empty events', 'PublishEventBatch', Buffer.alloc(2e6, Buffer.from([10, 0])), invalid('events')],
    ['a large event', 'PublishEvent', text(MIB), ['RESOURCE_EXHAUSTED', 'PayloadTooLarge', undefined]],
    [
      'a large event in a batch',
      'PublishEventBatch',
      { events: [text(MIB)] },
      ['RESOURCE_EXHAUSTED', 'PayloadTooLarge', 'events[0]'],
    ],
    [
      'a far too large message, unread',
      'GetWebhook',
      { id: 'x'.repeat(MIB) },
      ['RESOURCE_EXHAUSTED', undefined, undefined],
    ],
    ['bytes that are no message', 'GetWebhook', Buffer.from([15]), ['INVALID_ARGUMENT', 'InvalidRequest', undefined]],
    ['an unknown enum value', 'ListWebhooks', Buffer.from([32, 9]), invalid('sort')],
    ['clearing what is needed', 'UpdateWebhook', { id: 'x', clear: ['url'] }, invalid('clear')],
    [
      'a long name outside ASCII',
      'UpdateWebhook',
      { id: 'x', headers: { ['😀'.repeat(9000)]: 'a' } },
      invalid(expect.stringMatching(/^headers\.\?+$/)),
    ],
  ])('refuse %s', async (_what, method, request, expected) => {
    expect(refusalOf(await grpc.call(method, request, { ...admin, 'x-organization-id': 'nobody' }))).toEqual(expected);
  });

  it('take a batch that is larger than gRPC allows by default', async () => {
    const { body } = await grpc.call('PublishEventBatch', { events: Array(5).fill(text(MIB - 100)) }, admin);
    expect(body.ids).toHaveLength(5);
  });
});

describe('a stream', () => {
  it('gathers its events, and answers each in order', async () => {
    const ids = Array.from({ length: 2500 }, (_, index) => `in-order-${index}`);
    const stream = grpc.open('PublishEventStream', admin);
    for (const id of ids) stream.write(event({ id }));
    const answer = await answerOf(stream.end());
    expect(answer.status).toBe('OK');
    expect(resultsOf(answer).map(({ id }) => id)).toEqual(ids);
    expect(answer.messages.length).toBeLessThan(ids.length);
  });

  it('refuses a bad event alone', async () => {
    const { id, arrived } = await newOrganization();
    const stream = grpc.open('PublishEventStream', admin);
    for (const fields of [{ id: 'a' }, { type: '' }, { id: 'a', type: 'other' }, {}])
      stream.write(event({ organization_id: id, ...fields }));
    const results = resultsOf(await answerOf(stream.end(Buffer.from([15]))));
    expect(results).toMatchObject([
      { id: 'a' },
      { error: { name: 'ValidationError', code: 'E01001', param: 'type', message: 'type: is required' } },
      { error: { name: 'EventIdConflict', param: 'id' } },
      { id: expect.stringMatching(/^whe_/) },
      { error: { name: 'InvalidRequest' } },
    ]);
    expect((await arrived(2)).map(({ headers }) => headers['webhook-id']).sort()).toEqual(['a', results[3].id]);
  });

  it('ends when its key is revoked', async () => {
    const { id, key } = await godwit.api.must('POST', '/v1/publisher-keys');
    const stream = grpc.open('PublishEventStream', bearer(key));
    const answer = answerOf(stream);
    await new Promise((resolve) => stream.once('data', resolve).write(event()));
    await godwit.api.must('DELETE', `/v1/publisher-keys/${id}`);
    stream.write(event());
    expect((await answer).status).toBe('UNAUTHENTICATED');
    expect(resultsOf(await answer)).toHaveLength(1);
  });

  it('ends when its key is revoked, although it sends nothing more', async () => {
    const { id, key } = await godwit.api.must('POST', '/v1/publisher-keys');
    const stream = grpc.open('PublishEventStream', bearer(key));
    const answer = answerOf(stream);
    await new Promise((resolve) => stream.once('data', resolve).write(event()));
    await godwit.api.must('DELETE', `/v1/publisher-keys/${id}`);
    expect((await answer).status).toBe('UNAUTHENTICATED');
  });

  it('is one of at most 32, and gives its place back', async () => {
    const streams = Array.from({ length: 32 }, () => grpc.open('PublishEventStream', admin));
    await Promise.all(streams.map((each) => new Promise((resolve) => each.once('data', resolve).write(event()))));
    expect((await grpc.call('PublishEventStream', event(), admin)).metadata['error-name']).toBe('TooManyRequests');
    for (const each of streams) each.cancel();
    await eventually(async () => expect((await grpc.call('PublishEventStream', event(), admin)).status).toBe('OK'));
  });
});

it('bounds the bytes of the messages that are still arriving, and gets the room back', async () => {
  const session = connect(`http://127.0.0.1:${godwit.settings.GODWIT_GRPC_PORT}`);
  const headers = { ':method': 'POST', ':path': grpc.methods.PublishEvent.path, 'content-type': 'application/grpc' };
  const prefix = Buffer.alloc(5);
  prefix.writeUInt32BE(MIB, 1);
  const refusals = [];
  for (let count = 0; count < 70; count++)
    session
      .request({ ...headers, ...admin })
      .on('response', (answer) => refusals.push(answer['error-name']))
      .write(prefix);
  await eventually(() => expect(refusals).toEqual(Array(6).fill('ServiceUnavailable')), 20_000);
  session.destroy();
  await eventually(async () => expect((await grpc.call('PublishEvent', event(), admin)).status).toBe('OK'));
});

describe('every RPC', () => {
  it('admits the keys that its REST call admits, and no others', async () => {
    const [own, other] = [await newOrganization(), await newOrganization()];
    const keyOf = async (path) => (await godwit.api.must('POST', path)).key;
    const linkOf = async (read_only) =>
      (await godwit.api.must('POST', `/v1/organizations/${own.id}/portal`, { read_only })).url.split('#token=')[1];
    const named = { 'x-organization-id': own.id };
    const stranger = bearer(await keyOf(`/v1/organizations/${other.id}/keys`));
    const callers = {
      nobody: named,
      wrongKey: { ...bearer('gw_wrong'), ...named },
      strangerNamingOwner: { ...stranger, ...named },
      stranger,
      readOnlyLink: bearer(await linkOf(true)),
      link: bearer(await linkOf(false)),
      organization: bearer(await keyOf(`/v1/organizations/${own.id}/keys`)),
      publisher: { ...bearer(await keyOf('/v1/publisher-keys')), ...named },
      admin: { ...admin, ...named },
    };
    const { paths } = await godwit.api.must('GET', '/openapi.json');
    const operations = Object.entries(paths).flatMap(([path, methods]) =>
      Object.entries(methods).map(([method, { operationId }]) => ({ path, method: method.toUpperCase(), operationId })),
    );
    const sent = { organization_id: 'nobody', type: 'a.b' };
    const bodies = {
      publishEvent: [{ ...sent, data: {} }, event()],
      publishEventBatch: [{ events: [{ ...sent, data: {} }] }, { events: [event()] }],
      putOrganization: [{ name: 'Name' }],
      createWebhook: [{ url: receiver.url('/other'), events: ['*'] }],
    };
    const refused = {
      nobody: ['Unauthorized'],
      wrongKey: ['Unauthorized'],
      strangerNamingOwner: ['Forbidden', 'NotFound'],
    };

    for (const rpc of Object.keys(grpc.methods)) {
      const { path, method, operationId } = operations.find(
        (each) => each.operationId.toLowerCase() === rpc.replace(/Stream$/, '').toLowerCase(),
      );
      const [body, message = body] = bodies[operationId] ?? [];
      // Each call gets something of its own to delete or use up.
      const newId = async () => {
        if (path.startsWith('/v1/webhooks/'))
          return (await own.rest.addEndpoint(receiver.url('/other'), { events: ['x'] })).id;
        return path.includes('{id}') ? (await godwit.api.newOrganization()).id : undefined;
      };
      const ids = [await newId(), await newId()];
      for (const [caller, headers] of Object.entries(callers)) {
        const url = godwit.url + path.replace('{id}', ids[0]).replace('{event_id}', 'none');
        const rest = await fetch(url, { method, headers, body: JSON.stringify(body) });
        const expected = rest.ok ? undefined : (await rest.json()).error.name;
        const eventId = path.includes('{event_id}') ? 'none' : undefined;
        const { status, metadata } = await grpc.call(rpc, { id: ids[1], event_id: eventId, ...message }, headers);

        expect([rpc, caller, metadata['error-name'], status === 'OK']).toEqual([rpc, caller, expected, rest.ok]);
        if (caller in refused) expect(refused[caller]).toContain(expected);
        if (caller === 'stranger' && ids[1]) expect(refused.strangerNamingOwner).toContain(expected);
        if (caller === 'readOnlyLink' && method !== 'GET') expect(expected).toBe('Forbidden');
        if (caller === 'admin' && !eventId) expect([rpc, status]).toEqual([rpc, 'OK']);
        if (rest.ok && ids[1] && method !== 'GET') ids.splice(0, 2, await newId(), await newId());
      }
    }
  });
});

describe('the server', () => {
  it('reports its health without a key', async () => {
    for (const service of ['', 'godwit.v1.EventService'])
      await eventually(async () => expect((await grpc.call('Check', { service })).body).toEqual({ status: 'SERVING' }));
    expect((await grpc.call('Check', { service: 'other' })).status).toBe('NOT_FOUND');
  });

  it('ends open streams when it stops', async () => {
    const [stream, watch] = [grpc.open('PublishEventStream', admin), grpc.open('Watch')];
    const answers = Promise.all([answerOf(stream), answerOf(watch)]);
    stream.write(event());
    watch.end({});
    await Promise.all([stream, watch].map((each) => new Promise((resolve) => each.once('data', resolve))));
    expect(await godwit.stop()).toBe(0);
    const stopped = { status: 'UNAVAILABLE', details: expect.stringContaining('is stopping') };
    expect(await answers).toMatchObject([stopped, stopped]);
  });
});
