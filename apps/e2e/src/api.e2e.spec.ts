import { eventually, startReceiver, TestGodwit } from '@godwit/testing';

const MIB = 1024 * 1024;
let godwit, api, receiver, org;

beforeAll(async () => {
  godwit = await TestGodwit.start({ GODWIT_RETRY_SCHEDULE: '1h', GODWIT_ALLOW_NETWORKS: '127.0.0.1/32' });
  api = godwit.api;
  receiver = await startReceiver();
});
afterAll(() => Promise.all([godwit.kill(), receiver.close()]));
beforeEach(async () => (org = await api.newOrganization()));

const refusal = ({ status, body }) => [status, body.error?.name, body.error?.param];

describe('conventions', () => {
  it('answers probes without a key', async () => {
    for (const path of ['/healthz', '/readyz']) expect((await fetch(godwit.url + path)).status).toBe(200);
  });

  it.each([[''], ['Bearer gw_wrong'], ['Basic YTpi']])(
    'refuses the authorization %j, in the error format',
    async (authorization) => {
      const { status, headers, body } = await api.call('GET', '/v1/organizations', undefined, { authorization });
      expect([status, body]).toEqual([
        401,
        {
          error: {
            type: 'auth_error',
            code: expect.stringMatching(/^E\d{5}$/),
            name: 'Unauthorized',
            message: expect.any(String),
            doc_url: expect.any(String),
            request_id: headers.get('x-request-id'),
          },
        },
      ]);
      expect(body.error.request_id).toMatch(/^req_[0-9a-hjkmnp-tv-z]{26}$/);
    },
  );

  it.each([
    ['/v1/nothing', [404, 'NotFound', undefined]],
    ['/v1/webhooks/%zz', [400, 'InvalidRequest', undefined]],
    ['/v1/webhooks/a%00b', [404, 'NotFound', 'id']],
    ['/v1/organizations/a%20b', [422, 'ValidationError', 'id']],
    ['/v1/webhooks?colour=red', [422, 'UnknownQueryParameter', 'colour']],
    ['/v1/webhooks?limit=101', [422, 'ValidationError', 'limit']],
    ['/v1/webhooks?url=%00', [422, 'ValidationError', 'url']],
    ['/v1/webhooks?starting_after=nonsense', [400, 'InvalidCursor', 'starting_after']],
  ])('GET %s is refused with its cause', async (path, expected) => {
    expect(refusal(await org.call('GET', path))).toEqual(expected);
  });

  it('asks the admin key which organization it acts for', async () => {
    expect(refusal(await api.call('GET', '/v1/webhooks'))).toEqual([422, 'ValidationError', 'X-Organization-Id']);
  });
});

describe('organizations', () => {
  it('are put, read, listed and deleted', async () => {
    const path = '/v1/organizations/acme';
    expect((await api.call('PUT', path, { name: 'Acme', owner_emails: ['ops@acme.test'] })).status).toBe(201);
    const changed = await api.call('PUT', path, { name: 'Acme 🐦' });
    expect([changed.status, changed.body]).toMatchObject([200, { id: 'acme', name: 'Acme 🐦', owner_emails: [] }]);
    expect(await api.must('GET', path)).toEqual(changed.body);
    expect(await api.all('/v1/organizations', { limit: '3' })).toContainEqual(changed.body);
    expect((await api.call('DELETE', path)).status).toBe(204);
    expect((await api.call('GET', path)).status).toBe(404);
  });

  it('name a bad address', async () => {
    const answer = await api.call('PUT', '/v1/organizations/a', {
      name: 'A',
      owner_emails: ['a@b.test', 'a@b.test\r\nBcc: c@d.test'],
    });
    expect(refusal(answer)).toEqual([422, 'ValidationError', 'owner_emails[1]']);
  });
});

describe('endpoints', () => {
  it('are created, changed and deleted, and show their secret once', async () => {
    const created = await org.call('POST', '/v1/webhooks', {
      url: receiver.url(),
      events: ['a.b'],
      description: 'Orders',
    });
    const { secret, ...endpoint } = created.body;
    expect([created.status, secret]).toEqual([201, expect.stringMatching(/^whsec_/)]);
    expect(endpoint).toMatchObject({
      url: receiver.url(),
      events: ['a.b'],
      description: 'Orders',
      status: 'active',
      filter: null,
    });

    const path = `/v1/webhooks/${endpoint.id}`;
    expect(await org.must('GET', path)).toEqual(endpoint);
    const changed = await org.must('PATCH', path, { description: '', rate_limit: 5 });
    expect(changed).toEqual({ ...endpoint, description: undefined, rate_limit: 5, updated_at: expect.any(String) });
    expect((await org.call('DELETE', path)).status).toBe(204);
    expect((await org.call('GET', path)).status).toBe(404);
  });

  it('are absent for another organization', async () => {
    const path = `/v1/webhooks/${(await org.addEndpoint(receiver.url())).id}`;
    const other = await api.newOrganization();
    const answers = [
      other.call('GET', path),
      other.call('PATCH', path, {}),
      other.call('DELETE', path),
      other.call('GET', `${path}/attempts`),
    ];
    expect((await Promise.all(answers)).map(({ status }) => status)).toEqual([404, 404, 404, 404]);
    expect(await other.all('/v1/webhooks')).toEqual([]);
  });

  // Only addresses, which are judged without a look-up and never dialled.
  it.each([
    'https://2130706434/',
    'https://0x7f.2/',
    'https://[::ffff:127.0.0.2]/',
    'https://[::1]/',
    'ftp://127.0.0.1/',
    'not a url',
  ])('H9: cannot have the URL %s', async (url) => {
    const endpoint = await org.addEndpoint(receiver.url());
    expect(refusal(await org.call('POST', '/v1/webhooks', { url, events: ['*'] }))).toEqual([
      422,
      'ValidationError',
      'url',
    ]);
    expect(refusal(await org.call('PATCH', `/v1/webhooks/${endpoint.id}`, { url }))).toEqual([
      422,
      'ValidationError',
      'url',
    ]);
  });

  it.each([
    [{ url: `http://127.0.0.1/${'x'.repeat(2048)}` }, 'url'],
    [{ events: [] }, 'events'],
    [{ events: ['a.*.b'] }, 'events[0]'],
    [{ description: 'a\0b' }, 'description'],
    [{ rate_limit: 0 }, 'rate_limit'],
    [{ secret: 'whsec_short' }, 'secret'],
    [{ colour: 'red' }, 'colour'],
  ])('refuse a bad field, and store nothing (%#)', async (fields, param) => {
    const answer = await org.call('POST', '/v1/webhooks', { url: receiver.url(), events: ['*'], ...fields });
    expect(refusal(answer)).toEqual([422, 'ValidationError', param]);
    expect(await org.all('/v1/webhooks')).toEqual([]);
  });

  it('are at most 100 an organization, and can be paged in each order', async () => {
    const create = (_, index) =>
      org.call('POST', '/v1/webhooks', { url: receiver.url(`/${index % 7}`), events: ['x'] });
    const answers = await Promise.all(Array.from({ length: 103 }, create));
    expect(answers.filter(({ status }) => status !== 201).map(({ body }) => body.error.name)).toEqual(
      Array(3).fill('WebhookLimitReached'),
    );

    const newestFirst = (await org.all('/v1/webhooks', { limit: '9' })).map(({ id }) => id);
    expect(newestFirst).toEqual([...new Set(newestFirst)].toSorted().toReversed());
    const urls = (await org.all('/v1/webhooks', { limit: '9', sort: 'url', order: 'asc' })).map(({ url }) => url);
    expect([urls.length, newestFirst.length, urls]).toEqual([100, 100, urls.toSorted()]);
    expect(await org.must('GET', '/v1/webhooks?include_total=true')).toMatchObject({
      total: 100,
      data: { length: 25 },
    });
  });
});

describe('publishing', () => {
  const event = (data) => `{"organization_id":"ORG","type":"a","data":${data}}`;

  it.each([
    ['broken JSON', '', event('{"a":'), [400, 'InvalidRequest', undefined]],
    ['bytes that are not UTF-8', '', Buffer.from(event('"é"'), 'latin1'), [400, 'InvalidRequest', undefined]],
    ['no body', '', '', [400, 'InvalidRequest', undefined]],
    ['no type', '', '{"organization_id":"ORG","data":1}', [422, 'ValidationError', 'type']],
    ['no data', '', '{"organization_id":"ORG","type":"a"}', [422, 'ValidationError', 'data']],
    [
      'a time without an offset',
      '',
      event('1,"timestamp":"2027-01-02T03:04:05"'),
      [422, 'ValidationError', 'timestamp'],
    ],
    ['nesting 100,000 deep', '', event('['.repeat(100_000) + ']'.repeat(100_000)), [422, 'ValidationError', 'data']],
    ['an empty batch', '/batch', '{"events":[]}', [422, 'ValidationError', 'events']],
    ['1,001 events', '/batch', `{"events":[${Array(1001).fill(event(1)).join()}]}`, [422, 'ValidationError', 'events']],
    [
      'one bad event',
      '/batch',
      `{"events":[${event(1)},${event('1,"id":"a b"')}]}`,
      [422, 'ValidationError', 'events[1].id'],
    ],
    [
      'one large event',
      '/batch',
      `{"events":[${event(1)},${event(`"${'x'.repeat(MIB)}"`)}]}`,
      [413, 'PayloadTooLarge', 'events[1]'],
    ],
  ])('refuses %s, and stores nothing', async (name, suffix, body, expected) => {
    const path = `/${encodeURIComponent(name).replace(/%/g, '')}`;
    await org.addEndpoint(receiver.url(path));
    const sent = typeof body === 'string' ? body.replaceAll('ORG', org.id) : body;
    expect(refusal(await api.call('POST', `/v1/events${suffix}`, sent))).toEqual(expected);

    const later = await org.publish();
    await eventually(() => expect(receiver.requestsTo(path).map(({ id }) => id)).toEqual([later]));
  });

  it('refuses an event of 1 MiB and a byte', async () => {
    const data = 'x'.repeat(MIB + 1 - JSON.stringify(org.event({ data: '' })).length);
    expect(refusal(await api.call('POST', '/v1/events', org.event({ data })))).toEqual([
      413,
      'PayloadTooLarge',
      undefined,
    ]);
  });

  it('accepts a batch for any organizations, known or not, with ascending ids', async () => {
    const events = [org.event(), org.event({ organization_id: 'not-created' }), org.event()];
    const { status, body } = await api.call('POST', '/v1/events/batch', { events });
    expect([status, body.ids]).toEqual([202, [...new Set(body.ids)].toSorted()]);
    expect(body.ids).toHaveLength(3);
  });

  it('accepts a body with a byte order mark, labelled as a form', async () => {
    const label = { 'content-type': 'application/x-www-form-urlencoded' };
    expect((await api.call('POST', '/v1/events', `\ufeff${JSON.stringify(org.event())}\r\n`, label)).status).toBe(202);
  });
});

it('L1: attempts are listed newest first, by status, event and time, in pages both ways', async () => {
  receiver.answer('/mixed', (_request, _response, nth) => (nth % 3 === 0 ? 500 : 204));
  const endpoint = await org.addEndpoint(receiver.url('/mixed'));
  for (let count = 0; count < 30; count++) await org.publish();
  const all = await eventually(async () => {
    const found = await org.attempts(endpoint, { limit: '7' });
    expect(found).toHaveLength(30);
    return found;
  });

  const times = all.map((each) => each.attempted_at);
  expect(times).toEqual(times.toSorted().toReversed());
  expect(await org.attempts(endpoint, { status: 'failed', limit: '4' })).toEqual(
    all.filter(({ status }) => status === 'failed'),
  );
  expect(await org.attempts(endpoint, { event_id: all[5].event_id })).toEqual([all[5]]);
  const [before, after] = [times[5], times[20]];
  expect(await org.attempts(endpoint, { before, after })).toEqual(
    all.filter((each) => each.attempted_at < before && each.attempted_at > after),
  );

  const path = `/v1/webhooks/${endpoint.id}/attempts?limit=10`;
  const first = await org.must('GET', path);
  const second = await org.must('GET', `${path}&starting_after=${first.next_cursor}`);
  expect(await org.must('GET', `${path}&ending_before=${second.prev_cursor}`)).toEqual(first);
  const id = await org.publish();
  await eventually(async () =>
    expect((await org.must('GET', `${path}&ending_before=${first.refresh_cursor}`)).data).toMatchObject([
      { event_id: id },
    ]),
  );
});
