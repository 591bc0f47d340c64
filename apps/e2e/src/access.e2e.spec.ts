import { once } from 'node:events';
import { request } from 'node:http';
import { ApiClient, eventually, TestGodwit } from '@godwit/testing';

const URL_OF_NOBODY = 'http://127.0.0.1:9/';
let godwit, api, org;

beforeAll(async () => {
  godwit = await TestGodwit.start({ GODWIT_PUBLIC_URL: 'https://hooks.example.com/', GODWIT_RETRY_SCHEDULE: '1h' });
  api = godwit.api;
});
afterAll(() => godwit.kill());
beforeEach(async () => (org = await api.newOrganization()));

const refusal = ({ status, body }) => [status, body.error?.name, body.error?.param];
const using = (key, url = godwit.url) => new ApiClient(url, { authorization: `Bearer ${key}` });
const newKey = (id = org.id) => api.must('POST', `/v1/organizations/${id}/keys`);
const newPublisherKey = () => api.must('POST', '/v1/publisher-keys');
const whoIs = (key, url = godwit.url) => using(key, url).call('GET', '/v1/me');

async function newLink(body = {}, maker = api, id = org.id) {
  const link = await maker.must('POST', `/v1/organizations/${id}/portal`, body);
  return { ...link, key: link.url.split('#token=')[1] };
}

describe('every route', () => {
  const customers = ['organization', 'portal', 'read-only'];

  /** Written from the manual, not from the operations. A new route is the admin's alone until it is named here. */
  function admitted(method, path) {
    const call = `${method} ${path}`;
    if (!path.startsWith('/v1/')) return ['none', 'wrong', 'publisher', ...customers];
    if (call === 'GET /v1/me') return ['publisher', ...customers];
    if (/^(POST \/v1\/events(\/batch)?|PUT \/v1\/organizations\/{id}|POST .*\/portal)$/.test(call))
      return ['publisher'];
    if (/^(\w+ \/v1\/webhooks|GET \/v1\/(events|event-types|stats$))/.test(call))
      return method === 'GET' ? customers : ['organization', 'portal'];
    return [];
  }

  async function routes() {
    const { paths } = await api.must('GET', '/openapi.json');
    return Object.entries(paths).flatMap(([path, methods]) =>
      Object.keys(methods).map((method) => [method.toUpperCase(), path]),
    );
  }

  it('admits the kinds of key that it should, and no other', async () => {
    const keys = {
      wrong: `gw_org_${'0'.repeat(48)}`,
      admin: godwit.settings.GODWIT_ADMIN_KEY,
      publisher: (await newPublisherKey()).key,
      organization: (await newKey()).key,
      portal: (await newLink()).key,
      'read-only': (await newLink({ read_only: true })).key,
    };
    const [seen, expected] = [{}, {}];
    for (const [method, path] of await routes()) {
      for (const [kind, key] of [['none'], ...Object.entries(keys)]) {
        const headers = { 'x-organization-id': org.id, ...(key && { authorization: `Bearer ${key}` }) };
        // An admitted call fails on this query, before it can change anything.
        const answer = await fetch(`${godwit.url}${path.replaceAll(/{.*?}/g, 'x')}?walking`, { method, headers });
        await answer.arrayBuffer();
        const name = `${method} ${path} with ${kind}`;
        const refused = kind === 'none' || kind === 'wrong' ? 401 : 403;
        seen[name] = answer.status;
        expected[name] = path.startsWith('/v1/') ? 422 : 200;
        if (kind !== 'admin' && !admitted(method, path).includes(kind)) expected[name] = refused;
      }
    }
    expect(Object.keys(seen).length).toBeGreaterThan(28 * 7);
    expect(seen).toEqual(expected);
  });

  it("hides an organization's things from another's key and link, with or without its header", async () => {
    const endpoint = await org.addEndpoint(URL_OF_NOBODY);
    const eventId = await org.publish();
    await eventually(async () => expect(await org.attempts(endpoint)).toHaveLength(1));
    const before = await org.must('GET', `/v1/webhooks/${endpoint.id}`);
    const other = await api.newOrganization();
    const strangers = [await newKey(other.id), await newLink({}, api, other.id)].map(({ key }) => using(key));

    const own = (await routes()).filter(
      ([method, path]) => /^\/v1\/(webhooks|events|stats)/.test(path) && admitted(method, path).includes('portal'),
    );
    expect(own.length).toBeGreaterThan(7);
    for (const [method, template] of own) {
      const path = template.replace('webhooks/{id}', `webhooks/${endpoint.id}`).replace(/{.*?}/, eventId);
      for (const stranger of strangers) {
        const claiming = await stranger.call(method, path, undefined, { 'x-organization-id': org.id });
        expect([method, path, claiming.status]).toEqual([method, path, 404]);
        const { status, text } = await stranger.call(method, path);
        if (path !== template) expect([method, path, status]).toEqual([method, path, 404]);
        else expect(text).not.toMatch(new RegExp(`${endpoint.id}|${eventId}`));
      }
    }
    expect(await org.must('GET', `/v1/webhooks/${endpoint.id}`)).toEqual({ ...before, status: expect.any(String) });
  });
});

describe('keys', () => {
  it('shows a key once, stores it hashed, and tells it who it is', async () => {
    const { key, ...listed } = await api.must('POST', `/v1/organizations/${org.id}/keys`, { description: 'CI' });
    await newLink();
    expect(listed).toMatchObject({ description: 'CI', key_hint: key.slice(-4) });
    expect(await api.all(`/v1/organizations/${org.id}/keys`)).toEqual([listed]);
    expect(JSON.stringify(await godwit.sql('SELECT * FROM gateway.keys'))).not.toContain(key.slice(-12));
    expect((await whoIs(key)).body).toEqual({
      kind: 'organization',
      organization: { id: org.id, name: 'Test organization' },
      read_only: false,
      expires_at: null,
    });
    const { id } = await using(key).must('POST', '/v1/webhooks', { url: URL_OF_NOBODY, events: ['a'] });
    expect(await org.all('/v1/webhooks')).toMatchObject([{ id }]);
  });

  it('revokes at once, and for publishing on another gateway soon, with the links that a publisher key made', async () => {
    const other = await godwit.startBeside(['gateway']);
    try {
      const [own, publisher, link] = [await newKey(), await newPublisherKey(), await newLink()];
      const keys = [own, publisher, link, await newLink({}, using(publisher.key))];
      const statuses = (url) => Promise.all(keys.map(async ({ key }) => (await whoIs(key, url)).status));
      for (const { url } of [godwit, other]) expect(await statuses(url)).toEqual([200, 200, 200, 200]);

      for (const path of [`/v1/publisher-keys/${own.id}`, `/v1/organizations/other/keys/${own.id}`])
        expect((await api.call('DELETE', path)).status).toBe(404);
      for (const { id } of [own, link]) await api.must('DELETE', `/v1/organizations/${org.id}/keys/${id}`);
      await api.must('DELETE', `/v1/publisher-keys/${publisher.id}`);
      expect(await statuses(godwit.url)).toEqual([401, 401, 401, 401]);
      expect(await statuses(other.url)).toEqual([401, 401, 401, 401]);
      const publishing = () => using(publisher.key, other.url).call('POST', '/v1/events', org.event());
      await eventually(async () => expect((await publishing()).status).toBe(401), 5000);
    } finally {
      await other.kill();
    }
  });

  it('keeps the keys and links of a deleted organization dead when its id is used again', async () => {
    const keys = [await newKey(), await newLink()];
    for (const { key } of keys) expect((await whoIs(key)).status).toBe(200);
    await api.must('DELETE', `/v1/organizations/${org.id}`);
    await api.newOrganization({}, org.id);
    for (const { key } of keys) expect((await whoIs(key)).status).toBe(401);
  });

  it('refuses a call of a deleted organization that was admitted before its id was used again', async () => {
    const { key } = await newKey();
    expect((await whoIs(key)).status).toBe(200);
    const headers = { authorization: `Bearer ${key}`, expect: '100-continue' };
    const early = request(`${godwit.url}/v1/webhooks`, { method: 'POST', headers });
    await once(early, 'continue');
    await api.must('DELETE', `/v1/organizations/${org.id}`);
    await api.newOrganization({}, org.id);

    const [answer] = await once(early.end(JSON.stringify({ url: URL_OF_NOBODY, events: ['*'] })), 'response');
    expect(answer.resume().statusCode).toBe(401);
    expect(await org.all('/v1/webhooks')).toEqual([]);
  });

  it('finds a new key among many unknown ones', async () => {
    const { key } = await newKey();
    const unknown = Array.from({ length: 100 }, (_, index) => whoIs(`gw_org_${String(index).padStart(48, '0')}`));
    expect((await whoIs(key)).status).toBe(200);
    expect(new Set((await Promise.all(unknown)).map(({ status }) => status))).toEqual(new Set([401]));
  });
});

describe('portal links', () => {
  it('creates the organization, keeps the token in the fragment, and lasts an hour', async () => {
    const link = await newLink({ read_only: true }, using((await newPublisherKey()).key), 'newcomer');
    expect(link.url).toBe(`https://hooks.example.com/dashboard/organizations/newcomer#token=${link.key}`);
    expect(Math.round((Date.parse(link.expires_at) - Date.now()) / 60_000)).toBe(60);
    expect((await whoIs(link.key)).body).toEqual({
      kind: 'portal',
      organization: { id: 'newcomer', name: 'newcomer' },
      read_only: true,
      expires_at: link.expires_at,
    });
  });

  it('expires, and says so', async () => {
    const { key } = await newLink({ expires_in: 1 });
    await eventually(async () => expect((await whoIs(key)).body.error.message).toContain('expired'));
  });
});

it('searches organizations by part of an id or a name, taking % as text', async () => {
  await api.newOrganization({ name: '100% Cotton' }, 'mill');
  await api.newOrganization({ name: '1000 Windmills' }, 'wind');
  const found = async (search) => (await api.all('/v1/organizations', { search, limit: '1' })).map(({ id }) => id);
  expect(await found('MILL')).toEqual(['wind', 'mill']);
  expect(await found('100%')).toEqual(['mill']);
});

describe('the catalog', () => {
  afterEach(async () => {
    for (const { name } of await api.all('/v1/event-types')) await api.must('DELETE', `/v1/event-types/${name}`);
  });

  it("lists by name, and keeps an example's digits", async () => {
    const example = '{"id":12345678901234567890,"price":1.50}';
    expect((await api.call('PUT', '/v1/event-types/b.made')).status).toBe(201);
    expect((await api.call('PUT', '/v1/event-types/b.made', `{"example":${example}}`)).status).toBe(200);
    await api.must('PUT', '/v1/event-types/a.made', { description: 'An a' });
    const customer = using((await newKey()).key);
    expect(await customer.all('/v1/event-types', { limit: '1' })).toMatchObject([
      { name: 'a.made', description: 'An a' },
      { name: 'b.made' },
    ]);
    expect((await customer.call('GET', '/v1/event-types')).text).toContain(`"example":${example}`);
    const deep = `{"example":${'['.repeat(30_000)}${']'.repeat(30_000)}}`;
    expect(refusal(await api.call('PUT', '/v1/event-types/c', deep))).toEqual([422, 'ValidationError', 'example']);
  });

  it('refuses a subscription that matches none of its entries', async () => {
    await api.must('PUT', '/v1/event-types/email.sent');
    const { id } = await org.addEndpoint(URL_OF_NOBODY, { events: ['email.sent', 'email.*', '*'] });
    const creation = await org.call('POST', '/v1/webhooks', { url: URL_OF_NOBODY, events: ['*', 'email.snet'] });
    expect(refusal(creation)).toEqual([422, 'ValidationError', 'events[1]']);
    const change = await org.call('PATCH', `/v1/webhooks/${id}`, { events: ['sms.*'] });
    expect(refusal(change)).toEqual([422, 'ValidationError', 'events[0]']);
  });
});
