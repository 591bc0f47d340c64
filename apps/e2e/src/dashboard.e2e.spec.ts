import { createServer, request as httpRequest } from 'node:http';
import { once } from 'node:events';
import { eventually, pastMidnight, startReceiver, TestGodwit } from '@godwit/testing';
import { dashboardViews, launchBrowser, untilUsable } from '@godwit/testing/browser';
import axe from 'axe-core';

const MARKUP = '<img src=x onerror=alert(1)><script>alert(2)</script>';
const PRODUCT = 'Acme </title> & $& Co';
const EXACT_DATA = '{"n":9007199254740993,"price":1.10,"b":1,"2":3}';
const PHONE = { viewport: { width: 375, height: 720 } };

let godwit, browser, receiver, host, stranger, sample, sampleOrganization, adminKey;
/** Whatever any page did that it must not: a script error, a breach of the policy, a request to another origin. */
const faults = [];

// The time allows for installing Chromium.
beforeEach(() => pastMidnight());
beforeAll(async () => {
  [browser, receiver, host, stranger] = await Promise.all([
    launchBrowser(),
    startReceiver(),
    startReceiver(),
    startReceiver(),
  ]);
  godwit = await TestGodwit.start({
    GODWIT_PRODUCT_NAME: PRODUCT,
    GODWIT_FRAME_ORIGINS: host.url(''),
    GODWIT_RETRY_SCHEDULE: '1h',
    GODWIT_REPLAY_LIMIT: '4',
    GODWIT_REPLAY_QUOTA: '3',
  });
  adminKey = godwit.settings.GODWIT_ADMIN_KEY;
  await godwit.api.must('PUT', '/v1/event-types/invoice.paid', `{"description":"${MARKUP}","example":${EXACT_DATA}}`);
  await godwit.api.must('PUT', '/v1/event-types/order.created', {});

  sampleOrganization = await godwit.api.newOrganization({ name: MARKUP });
  const { id: organizationId } = sampleOrganization;
  receiver.answer('/sample', (_, response) => void response.writeHead(500).end(MARKUP));
  const endpoint = await sampleOrganization.addEndpoint(receiver.url('/sample'), { description: MARKUP });
  await godwit.api.must(
    'POST',
    '/v1/events',
    `{"organization_id":"${organizationId}","type":"invoice.paid","data":${EXACT_DATA}}`,
  );
  sample = await eventually(async () => {
    const [attempt] = await sampleOrganization.attempts(endpoint);
    return { organizationId, endpointId: endpoint.id, eventId: attempt.event_id, attemptId: attempt.id };
  });
  await untilStatus(sampleOrganization, endpoint, 'degraded');
}, 600_000);

afterEach(async () => {
  await Promise.all(browser.contexts().map((context) => context.close()));
  expect(faults.splice(0)).toEqual([]);
});

afterAll(() => Promise.all([browser, receiver, host, stranger].map((each) => each?.close()).concat(godwit?.stop())));

describe('a customer', () => {
  it('recovers from an outage in one step, and is told of the cap and the quota', async () => {
    const organization = await godwit.api.newOrganization();
    const endpoint = await organization.addEndpoint(receiver.url('/story'), { description: 'Orders' });
    receiver.answer('/story', 503);
    const failed = await organization.publishMany(3);
    await eventually(async () => expect(await organization.attempts(endpoint)).toHaveLength(3));

    const page = await open(await portalLink(organization));
    await page
      .getByRole('row', { name: /Orders.*Degraded.*0%.*answered 503/ })
      .getByRole('link')
      .click();
    await sees(page, /Failing since .*The receiver answered 503/);
    await press(page, 'Pause');
    await press(page, 'Pause endpoint');
    await sees(page, /Paused by hand/);
    const missed = await organization.publishMany(3);
    await eventually(async () => expect(await organization.all('/v1/events', { state: 'missed' })).toHaveLength(3));

    await press(page, 'Replay');
    await sees(page, 'A paused endpoint gets no replay');
    expect(await button(page, 'Start replay').isDisabled()).toBe(true);
    await press(page, 'Cancel');

    await press(page, 'Test, resume and replay');
    await sees(page, /The test failed, so nothing was resumed or replayed/);
    await sees(page, '3 of 3 replays left today');
    expect((await organization.must('GET', `/v1/webhooks/${endpoint.id}`)).status).toBe('paused');
    await expectAccessible(page);

    receiver.answer('/story', 204);
    const before = receiver.requestsTo('/story').length;
    await press(page, 'Test, resume and replay');
    await sees(page, 'The replay stopped at its limit of 4 events');
    await page.reload();
    await sees(page, '2 of 3 replays left today');
    await expectAccessible(page);
    await press(page, 'Continue the replay');
    await sees(page, 'The replay delivered 2 events');
    const [test, ...replayed] = receiver.requestsTo('/story').slice(before);
    expect(test.headers['webhook-test']).toBe('true');
    expect(replayed.map(({ id }) => id).sort()).toEqual([...failed, ...missed].sort());

    await press(page, 'Replay');
    await press(page, 'Start replay');
    await sees(page, 'The replay found nothing to send');
    await sees(page, /No replays are left until/);

    await follow(page, 'Health history');
    await sees(page, 'It was resumed');
    await follow(page, 'Events');
    await page.getByLabel('Event ID').fill(` ${missed[0]} `);
    await page.keyboard.press('Enter');
    await eventually(async () => expect(await page.locator('tbody tr').count()).toBe(1));
    await page.locator('tbody a').click();
    await press(page, 'Resend');
    await eventually(() => expect(receiver.requests.filter(({ id }) => id === missed[0])).toHaveLength(2));
    await page.goBack();
    await eventually(async () => expect(await page.getByLabel('Event ID').inputValue()).toBe(missed[0]));
  });

  it('is offered the missed events after a plain resume', async () => {
    const organization = await godwit.api.newOrganization();
    const endpoint = await organization.addEndpoint(receiver.url('/resumed'));
    await organization.must('PATCH', `/v1/webhooks/${endpoint.id}`, { status: 'paused' });
    const id = await organization.publish();
    await eventually(async () => expect(await organization.all('/v1/events', { state: 'missed' })).toHaveLength(1));

    const page = await open(await portalLink(organization, {}, `/endpoints/${endpoint.id}`));
    await press(page, 'Resume');
    await press(page, 'Replay them all');
    await sees(page, 'The replay delivered 1 event');
    expect(receiver.requestsTo('/resumed').map((request) => request.id)).toEqual([id]);
  });

  it('adds, tests, edits, rotates and deletes an endpoint by keyboard', async () => {
    const organization = await godwit.api.newOrganization();
    const page = await open(await portalLink(organization));
    const stored = async () => (await organization.all('/v1/webhooks'))[0];
    const use = async (target, key = 'Enter') => {
      await tabTo(page, target);
      await page.keyboard.press(key);
    };
    const type = async (label, text) => {
      await tabTo(page, page.getByLabel(label, { exact: true }));
      await page.keyboard.insertText(text);
    };
    await sees(page, 'No endpoints yet');
    await use(button(page, 'Add endpoint'));
    await type('URL', receiver.url('/keyboard'));
    await use(page.getByLabel('All events'), 'Space');
    await use(button(page, 'Add endpoint'));
    await sees(page, 'Choose at least one event type.');
    await use(page.getByLabel('invoice.paid'), 'Space');
    await use(page.locator('summary'));
    await type('Custom headers', 'X-Team: a:b');
    await expectAccessible(page);
    await use(button(page, 'Add endpoint'));
    const secret = await page.getByText(/^whsec_/).textContent();
    expect(await stored()).toMatchObject({ events: ['invoice.paid'], secret_hint: secret.slice(-4) });
    await use(button(page, 'Done'));

    await use(button(page, 'Edit'));
    await type('Description', 'Typed');
    await page.keyboard.press('Enter');
    await page.getByRole('heading', { name: 'Typed' }).waitFor();

    await use(button(page, 'Send a test'));
    await use(button(page, 'Send'));
    await sees(page, /Delivered: the receiver answered 204/);
    const [{ headers }] = receiver.requestsTo('/keyboard');
    expect(headers['x-team']).toBe('a:b');
    expect(await textOf(page, 'Request headers')).toContain(headers['webhook-signature']);
    await page.keyboard.press('Escape');
    await eventually(async () => expect(await isFocused(button(page, 'Send a test'))).toBe(true));

    await use(page.getByRole('link', { name: 'Settings' }));
    await use(button(page, 'Rotate secret'));
    await use(button(page, 'Rotate'));
    expect(await page.getByText(/^whsec_/).textContent()).not.toBe(secret);
    await page.keyboard.press('Escape');
    await use(button(page, 'Delete'));
    await use(button(page, 'Delete endpoint'));
    await sees(page, 'No endpoints yet');
    expect(await stored()).toBeUndefined();
  });

  it('pages through events, and finds them by type and by the minute', async () => {
    const organization = await godwit.api.newOrganization();
    const minute = () => new Date().toISOString().slice(0, 16);
    const from = minute();
    await organization.publishMany(27);
    await organization.publishMany(3, { type: 'invoice.paid' });
    const to = minute();
    await eventually(async () => expect(await organization.all('/v1/events')).toHaveLength(30));

    const page = await open(await portalLink(organization, {}, '/events'), { timezoneId: 'UTC' });
    const hasRows = (count) => eventually(async () => expect(await page.locator('tbody tr a').count()).toBe(count));
    const search = async (label, text) => {
      await page.getByLabel(label, { exact: true }).fill(text);
      await press(page, 'Search');
    };
    await hasRows(25);
    await follow(page, 'Older');
    await hasRows(5);
    await search('To', '2020-01-01T00:00');
    await hasRows(0);
    await search('To', to);
    await hasRows(25);
    await page.getByLabel('From', { exact: true }).fill(from);
    await search('Type', 'invoice.paid');
    await hasRows(3);
  });

  it('sees text as text, exact digits, and local times with UTC at hand', async () => {
    const path = `/endpoints/${sample.endpointId}`;
    const page = await open(await portalLink(sampleOrganization, {}, path), { timezoneId: 'Asia/Kolkata' });
    await page.getByRole('heading', { name: MARKUP }).waitFor();
    expect(await page.title()).toBe(`${MARKUP} · ${PRODUCT}`);

    const time = page.locator('tbody time');
    const at = Date.parse(await time.getAttribute('datetime'));
    const clock = (ms) => new Date(ms).toISOString().slice(11, 19);
    expect(await time.textContent()).toContain(clock(at + 5.5 * 3_600_000));
    await press(page, 'Local time');
    expect(await time.textContent()).toContain(clock(at));

    await page.locator('tbody a').click();
    expect(await textOf(page, 'Response')).toBe(MARKUP);
    expect(await textOf(page, 'Request body')).toMatch(/"n": 9007199254740993,\s+"price": 1.10,\s+"b": 1,\s+"2": 3/);
    await press(page, 'Exact');
    expect(await textOf(page, 'Request body')).toBe(receiver.requestsTo('/sample')[0].body.toString());
    expect(await page.getByRole('dialog').innerText()).toMatch(/Next try\s.*\(in \d+ (min|hr)\)/);
    expect(await page.locator('img[src=x], body script').count()).toBe(0);
    await page.goBack();
    await page.getByRole('dialog').waitFor({ state: 'detached' });

    await follow(page, 'Event types');
    await follow(page, 'invoice.paid');
    expect(await textOf(page, 'Example data')).toMatch(/9007199254740993,\s+"price": 1.10/);
  });
});

describe('access', () => {
  it('keeps the token out of the address, of requests and of lasting storage', async () => {
    const link = await portalLink(sampleOrganization);
    const [address, token] = link.split('#token=');
    const page = await open();
    const requests = [];
    page.on('request', (request) => requests.push(request));
    await page.goto(link);
    await sees(page, 'Degraded');
    expect(page.url()).toBe(address);
    for (const request of requests) {
      expect(request.url().split('#')[0]).not.toContain(token);
      expect(request.headers().referer || undefined).toBeUndefined();
    }
    expect(await page.context().storageState()).toEqual({ cookies: [], origins: [] });
  });

  it("opens a notice's link only once another tab has access, and signs both out", async () => {
    const page = await open(
      `${godwit.url}/dashboard/organizations/${sample.organizationId}/endpoints/${sample.endpointId}`,
    );
    await sees(page, 'Open this page from your account');
    await expectAccessible(page);
    const other = await page.context().newPage();
    await other.goto(await portalLink(sampleOrganization));
    await sees(page, 'Deliveries to this endpoint are failing');
    await press(other, 'Sign out');
    await sees(page, 'Open this page from your account');
  });

  it('says that a link has expired, and takes a new one in the same tab', async () => {
    const page = await open(await portalLink(sampleOrganization, { expires_in: 1 }));
    await sees(page, 'This link has expired');
    await page.goto(await portalLink(sampleOrganization));
    await sees(page, 'Degraded');
  });

  it('offers no change through a read-only link', async () => {
    const page = await open(await portalLink(sampleOrganization, { read_only: true }));
    const changes = page.getByRole('button', { name: /add|edit|test|replay|pause|resume|rotate|delete|resend/i });
    await sees(page, 'Read-only');
    expect(await changes.count()).toBe(0);
    await page.locator('tbody a').click();
    await sees(page, 'Recovering needs a link that is not read-only.');
    await page.getByRole('table', { name: 'Attempts' }).getByRole('link').click();
    await textOf(page, 'Request body');
    expect(await changes.count()).toBe(0);
    await page.keyboard.press('Escape');
    await follow(page, 'Settings');
    await sees(page, 'Signing secret');
    expect(await changes.count()).toBe(0);
  });

  it('says when the server cannot be reached, and carries on afterwards', async () => {
    const page = await open(await portalLink(sampleOrganization));
    await sees(page, 'Degraded');
    await page.context().setOffline(true);
    await follow(page, 'Events');
    await sees(page, /The server cannot be reached/);
    await page.context().setOffline(false);
    await sees(page, sample.eventId);
  });
});

describe('the operator', () => {
  it('signs in, finds an organization, and manages keys and the catalog', async () => {
    const page = await open(godwit.url);
    const signIn = async (key) => {
      await page.getByLabel('API key').fill(key);
      await press(page, 'Sign in');
    };
    await signIn('gw_wrong');
    await sees(page, 'This key or link is not valid');
    await signIn(` ${adminKey} `);
    await page.getByRole('table', { name: 'Worst endpoints' }).getByText(sample.organizationId).waitFor();

    await follow(page, 'Keys');
    await press(page, 'Create key');
    await press(page, 'Create');
    const headers = { authorization: `Bearer ${await page.getByRole('dialog').getByText(/^gw_/).textContent()}` };
    expect((await godwit.api.call('GET', '/v1/me', undefined, headers)).body.kind).toBe('publisher');
    await press(page, 'Done');
    await press(page, 'Revoke');
    await press(page, 'Revoke key');
    await sees(page, 'No keys yet');

    await follow(page, 'Event types');
    await press(page, 'Add event type');
    await page.getByLabel('Name').fill('order.shipped');
    await page.getByLabel('Example data').fill('{"n": 9007199254740993}');
    await press(page, 'Save');
    await sees(page, 'order.shipped');
    expect((await godwit.api.call('GET', '/v1/event-types')).text).toContain('"example":{"n":9007199254740993}');

    await follow(page, 'Organizations');
    await press(page, 'Add organization');
    await page.getByRole('dialog').getByLabel('ID').fill(sample.organizationId);
    await page.getByRole('dialog').getByLabel('Name').fill('Usurper');
    await press(page, 'Save');
    await sees(page, /already belongs to/);
    await press(page, 'Cancel');
    await page.getByLabel('Name or ID').fill('ONERROR');
    await page.keyboard.press('Enter');
    await eventually(async () => expect(await page.locator('tbody tr').count()).toBe(1));
    await page.locator('tbody a').click();
    await sees(page, 'Degraded');
    await follow(page, 'Organizations');
    await sees(page, 'Your customers');
  });

  it('edits an organization, hands out a portal link, and deletes it', async () => {
    const { id } = await godwit.api.newOrganization({ name: 'Before' });
    const page = await open(`${godwit.url}/dashboard/organizations/${id}/settings#token=${adminKey}`);
    const dialog = page.getByRole('dialog');

    await press(page, 'Edit');
    await dialog.getByLabel('Name').fill('After');
    await dialog.getByLabel('Owners').fill('Ops <a@example.com>');
    await press(page, 'Save');
    await dialog.getByText('“Ops” is not an email address').waitFor();
    await dialog.getByLabel('Owners').fill(' a@example.com, b@example.com, ');
    await press(page, 'Save');
    await sees(page, 'a@example.com, b@example.com');
    await page.getByRole('banner').getByText('After').waitFor();

    await press(page, 'Create link');
    await dialog.getByLabel('Expires after').selectOption('1 day');
    await dialog.getByLabel('Read-only').check();
    await press(page, 'Create');
    const link = await dialog.getByText(/#token=/).textContent();
    await press(page, 'Done');
    const me = () => godwit.api.call('GET', '/v1/me', undefined, { authorization: `Bearer ${link.split('=')[1]}` });
    const { body } = await me();
    expect(body).toMatchObject({ organization: { id, name: 'After' }, read_only: true });
    expect((Date.parse(body.expires_at) - Date.now()) / 3_600_000).toBeCloseTo(24, 0);

    await press(page, 'Delete');
    await page.getByLabel(/to confirm/).fill('another');
    await press(page, 'Delete organization');
    expect((await me()).status).toBe(200);
    await page.getByLabel(/to confirm/).fill(id);
    await press(page, 'Delete organization');
    await sees(page, 'Deleted the organization');
    await page.getByRole('table', { name: 'Organizations' }).waitFor();
    await page.getByText(id).waitFor({ state: 'detached' });
    expect((await me()).status).toBe(401);
  });

  it.each([
    ['in light on a desktop', { colorScheme: 'light' }],
    ['in dark on a phone', { colorScheme: 'dark', ...PHONE }],
  ])(
    'has every view accessible, and no wider than the screen, %s',
    async (_, options) => {
      const page = await open(`${godwit.url}/dashboard#token=${adminKey}`, options);
      for (const view of dashboardViews(sample)) {
        await page.goto(`${godwit.url}/dashboard${view.path}`);
        await untilUsable(page, view);
        await expectAccessible(page);
        expect([view.name, await page.evaluate('document.documentElement.scrollWidth > innerWidth')]).toEqual([
          view.name,
          false,
        ]);
      }
    },
    300_000,
  );
});

describe('the page', () => {
  it('comes with a strict policy, and under 300 KiB of script', async () => {
    const page = await open();
    const response = await page.goto(await portalLink(sampleOrganization));
    expect(response.headers()).toMatchObject({ 'referrer-policy': 'no-referrer', 'x-content-type-options': 'nosniff' });
    expect(response.headers()['content-security-policy']).toMatch(
      /^default-src 'none'; script-src 'self';(?!.*unsafe)/,
    );
    await sees(page, 'Degraded');
    const bytes = await page.evaluate(() =>
      performance
        .getEntriesByType('resource')
        .reduce((sum, { name, encodedBodySize }) => sum + (name.endsWith('.js') ? encodedBodySize : 0), 0),
    );
    expect(bytes).toBeGreaterThan(0);
    expect(bytes).toBeLessThan(300 * 1024);
  });

  it('can be framed only by a listed origin', async () => {
    const html = `<iframe src="${await portalLink(sampleOrganization)}" width="900" height="600"></iframe>`;
    for (const site of [host, stranger])
      site.answer('/', (_, response) => void response.writeHead(200, { 'content-type': 'text/html' }).end(html));
    const page = await browser.newPage();
    await page.goto(host.url());
    await sees(page.frameLocator('iframe'), 'Degraded');
    const refused = page.waitForEvent('requestfailed');
    await page.goto(stranger.url());
    expect((await refused).failure().errorText).toBe('net::ERR_BLOCKED_BY_RESPONSE');
  });

  it('works behind a proxy that puts it under a path', async () => {
    const proxy = createServer((incoming, outgoing) => {
      const { url, method, headers } = incoming;
      if (!url.startsWith('/hooks/')) return outgoing.writeHead(404).end();
      const relay = (answer) => answer.pipe(outgoing.writeHead(answer.statusCode, answer.headers));
      return incoming.pipe(httpRequest(godwit.url + url.slice('/hooks'.length), { method, headers }, relay));
    });
    await once(proxy.listen(0, '127.0.0.1').unref(), 'listening');
    const base = `http://127.0.0.1:${proxy.address().port}/hooks`;
    const page = await browser.newPage();
    await page.goto((await portalLink(sampleOrganization)).replace(godwit.url, base));
    await page.locator('tbody a').click();
    await page.reload();
    await sees(page, 'Deliveries to this endpoint are failing');
    expect(page.url()).toBe(`${base}/dashboard/organizations/${sample.organizationId}/endpoints/${sample.endpointId}`);
    proxy.close();
  });
});

async function open(url, options) {
  const context = await browser.newContext({ reducedMotion: 'reduce', ...options });
  context.on('weberror', (error) => faults.push(error.error().message));
  // The browser also logs each refusal of the API, which the views are there to explain.
  context.on('console', (message) => {
    if (message.type() === 'error' && !message.text().startsWith('Failed to load resource'))
      faults.push(message.text());
  });
  context.on('request', (request) => request.url().startsWith(godwit.url) || faults.push(request.url()));
  const page = await context.newPage();
  if (url) await page.goto(url);
  return page;
}

async function portalLink(organization, options = {}, path = '') {
  const { url } = await godwit.api.must('POST', `/v1/organizations/${organization.id}/portal`, options);
  return url.replace('#', `${path}#`);
}

function untilStatus(organization, { id }, status) {
  return eventually(async () => expect((await organization.must('GET', `/v1/webhooks/${id}`)).status).toBe(status));
}

async function expectAccessible(page) {
  if (await page.evaluate('!window.axe')) await page.evaluate(`${axe.source};undefined`);
  const { violations } = await page.evaluate("axe.run({ resultTypes: ['violations'], preload: false })");
  expect(
    violations.flatMap(({ id, nodes }) =>
      nodes.map(({ html, failureSummary }) => [page.url(), id, html, failureSummary]),
    ),
  ).toEqual([]);
}

async function tabTo(page, target) {
  await target.waitFor();
  for (let presses = 0; !(await isFocused(target)); presses++) {
    if (presses === 80) throw new Error(`Tab does not reach ${String(target)}`);
    await page.keyboard.press('Tab');
  }
}

const isFocused = (target) => target.evaluate((element) => element === element.ownerDocument.activeElement);
const button = (page, name) => page.getByRole('button', { name, exact: true }).last();
const press = (page, name) => button(page, name).click();
const follow = (page, name) => page.getByRole('link', { name, exact: true }).click();
const sees = (page, text) => page.getByText(text).first().waitFor();
const textOf = (page, name) => page.getByRole('group', { name, exact: true }).textContent();
