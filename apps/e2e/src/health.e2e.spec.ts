import { eventually, startMailServer, startReceiver, TestGodwit } from '@godwit/testing';

let godwit, notifier, mail, receiver, org, owner;

beforeAll(async () => {
  [mail, receiver] = await Promise.all([startMailServer(), startReceiver()]);
  const settings = { ...mail.settings, GODWIT_PUBLIC_URL: 'https://hooks.example.com', GODWIT_LOG_LEVEL: 'warn' };
  godwit = await TestGodwit.start({ ...settings, GODWIT_RETRY_SCHEDULE: '1d', GODWIT_PAUSE_AFTER: '2s' }, [
    'gateway',
    'dispatcher',
    'endpoint-health',
  ]);
  notifier = await godwit.startBeside(['notifier']);
}, 120_000);
afterAll(() => Promise.all([godwit.kill(), notifier.kill(), mail.close(), receiver.close()]));
beforeEach(async () => {
  owner = `${crypto.randomUUID()}@example.com`;
  org = await godwit.api.newOrganization({ owner_emails: [owner] });
});

const patch = ({ id }, fields) => org.must('PATCH', `/v1/webhooks/${id}`, fields);
const test = ({ id }) => org.must('POST', `/v1/webhooks/${id}/test`);
const statusOf = async ({ id }) => (await org.must('GET', `/v1/webhooks/${id}`)).status;
const healthOf = ({ id }) => org.must('GET', `/v1/webhooks/${id}/health`);
const notifierState = async () =>
  (await godwit.api.must('GET', '/v1/status')).services.find(({ name }) => name === 'notifier').state;
const becomes = (endpoint, status) => eventually(async () => expect(await statusOf(endpoint)).toBe(status));
const mailsTo = (address, count) =>
  eventually(() => (expect(mail.mailsTo(address)).toHaveLength(count), mail.mailsTo(address)), 60_000);

/** An endpoint with one failed attempt. Its retry is a day away. */
async function degraded(fields, query = '') {
  const path = `/${crypto.randomUUID()}${query}`;
  const type = `type.${crypto.randomUUID()}`;
  receiver.answer(path, 500);
  const endpoint = await org.addEndpoint(receiver.url(path), { events: [type], ...fields });
  await org.publish({ type });
  await becomes(endpoint, 'degraded');
  return { ...endpoint, path, type };
}

it('H2, H5, H6, N1, N4: an endpoint that keeps failing is degraded, then paused, with one email for each', async () => {
  const endpoint = await degraded();
  const { failing_since: since, ...outage } = await healthOf(endpoint);
  expect(outage).toMatchObject({ last_error: 'The receiver answered 500', paused_at: null });
  expect(Date.parse(outage.pauses_at) - Date.parse(since)).toBe(2000);

  await eventually(async () => {
    await org.publish({ type: endpoint.type });
    expect(await statusOf(endpoint)).toBe('paused');
  });
  const [first, second] = await mailsTo(owner, 2);
  expect([first.subject, second.subject]).toEqual([
    expect.stringMatching(/failing$/),
    expect.stringMatching(/paused$/),
  ]);
  expect(second.text).toMatch(/Resume.*include_missed.*Replay by \d{4}-/s);
  expect(second.html).toContain(
    `"https://hooks.example.com/dashboard/organizations/${org.id}/endpoints/${endpoint.id}"`,
  );
  expect(await healthOf(endpoint)).toMatchObject({
    failing_since: since,
    pauses_at: null,
    paused_at: expect.any(String),
  });

  receiver.answer(endpoint.path, 204);
  expect([(await test(endpoint)).status, await statusOf(endpoint)]).toEqual(['delivered', 'paused']);
  expect((await patch(endpoint, { status: 'active' })).status).toBe('active');
  await eventually(async () => {
    const history = await org.all(`/v1/webhooks/${endpoint.id}/health`, { limit: '2' });
    expect(history.map(({ cause }) => cause)).toEqual(['resumed', 'paused_automatically', 'attempt_failed']);
  });
  expect(await healthOf(endpoint)).toMatchObject({ status: 'active', failing_since: null });
});

it('H1, H3, H4: only a success or a new URL clears degraded, and the next read shows it', async () => {
  const endpoint = await degraded();
  const refused = await org.call('PATCH', `/v1/webhooks/${endpoint.id}`, { status: 'degraded' });
  expect([refused.status, refused.body.error.param]).toEqual([422, 'status']);
  expect((await test(endpoint)).status).toBe('failed');
  const same = {
    description: 'New',
    events: [endpoint.type, 'more'],
    url: receiver.url(endpoint.path),
    status: 'active',
  };
  expect((await patch(endpoint, same)).status).toBe('degraded');

  receiver.answer(endpoint.path, 204);
  await test(endpoint);
  expect(await statusOf(endpoint)).toBe('active');

  receiver.answer(endpoint.path, 500);
  await org.publish({ type: endpoint.type });
  await becomes(endpoint, 'degraded');
  receiver.answer(endpoint.path, 204);
  await org.publish({ type: endpoint.type });
  await becomes(endpoint, 'active');

  expect((await patch(await degraded(), { url: receiver.url('/new') })).status).toBe('active');
});

it('H3: a late failure on the old URL does not degrade the endpoint', async () => {
  let answer;
  receiver.answer('/old', () => new Promise((resolve) => (answer = resolve)));
  const endpoint = await org.addEndpoint(receiver.url('/old'), { events: ['late'] });
  await org.publish({ type: 'late' });
  await eventually(() => expect(answer).toBeDefined());
  await patch(endpoint, { url: receiver.url('/new') });
  answer(500);
  // Its failure comes later in the same stream.
  await degraded();
  expect(await healthOf(endpoint)).toMatchObject({ status: 'active', data: [] });
});

it('H4, H8: a test waits 10 s for an answer, and its failure never degrades', async () => {
  receiver.answer('/silent', () => new Promise(() => undefined));
  const endpoint = await org.addEndpoint(receiver.url('/silent'), { events: ['none'] });
  const result = await test(endpoint);
  expect(result).toMatchObject({
    status: 'failed',
    response_status_code: null,
    error: expect.stringContaining('10 s'),
  });
  // Its failure comes later in the same stream.
  await degraded();
  expect(await healthOf(endpoint)).toMatchObject({ status: 'active', data: [] });
});

it("shows others' text as text, and no secret, credentials or query", async () => {
  receiver.answer('/private?token=hidden', 500);
  const url = receiver.url('/private?token=hidden').replace('//', '//hidden:hidden@');
  const { secret } = await org.addEndpoint(url, { description: '<script>1</script>\r\nBcc: other@example.com' });
  await org.publish();
  const [email] = await mailsTo(owner, 1);
  expect(email.recipients).toEqual([owner]);
  expect(email.text).toContain(
    `URL: ${receiver.url('/private')}\nDescription: <script>1</script> Bcc: other@example.com\n`,
  );
  expect(email.html).toContain('&lt;script&gt;1&lt;/script&gt;');
  for (const hidden of ['hidden', secret]) expect(JSON.stringify(email)).not.toContain(hidden);
});

it('N5: a refused address holds up no other, and one that is put off gets its email later', async () => {
  await org.must('PUT', `/v1/organizations/${org.id}`, {
    name: 'Acme',
    owner_emails: ['nobody@example.com', 'busy@example.com', owner],
  });
  const codes = { 'nobody@example.com': 550, 'busy@example.com': 450 };
  mail.onRecipient = (address) => codes[address];
  await degraded();
  await mailsTo(owner, 1);
  mail.onRecipient = () => undefined;
  await mailsTo('busy@example.com', 1);
  expect([mail.mailsTo(owner).length, mail.mailsTo('nobody@example.com').length]).toEqual([1, 0]);
});

it('N5: a notice stays locked, on a connection that is not silent, while a slow mail server has it', async () => {
  const accepted = Promise.withResolvers();
  mail.onMail = () => accepted.promise;
  await degraded();
  const lively = `SELECT FROM pg_stat_activity WHERE datname = current_database() AND application_name = 'godwit notifier'
    AND state = 'idle in transaction' AND state_change > xact_start + interval '1.5 s'`;
  await eventually(async () => expect(await godwit.sql(lively)).not.toEqual([])).finally(() => accepted.resolve());
  await mailsTo(owner, 1);
});

it('N5: a mail server that is away delays a notice, and a crash repeats it with the same Message-ID', async () => {
  await mail.close();
  await degraded();
  await eventually(() => expect(notifier.output).toContain('Sending email failed'));
  let unanswered;
  mail.onMail = (email) => new Promise(() => (unanswered = email));
  await mail.start();
  await eventually(() => expect(unanswered).toBeDefined());
  await notifier.kill();
  mail.onMail = () => undefined;
  await notifier.start();
  expect((await mailsTo(owner, 1))[0].messageId).toBe(unanswered.messageId);
}, 120_000);

it('N5: what happened while email was off is not sent once it is on, and what was waiting is, once', async () => {
  await eventually(async () => expect(await notifierState()).toBe('up'));
  const sent = await degraded();
  const unsent = () => godwit.sql('SELECT FROM notifier.notices WHERE due_at IS NOT NULL');
  await mailsTo(owner, 1);
  await eventually(async () => expect(await unsent()).toEqual([]));
  await mail.close();
  const queued = await degraded();
  await eventually(async () => expect(await unsent()).toHaveLength(1));
  await notifier.stop();
  await mail.start();
  await eventually(async () => expect(await notifierState()).toBe('down'));
  const unread = await degraded();
  notifier.settings.GODWIT_SMTP_URL = '';
  await notifier.start();
  await degraded();
  await notifier.stop();
  notifier.settings.GODWIT_SMTP_URL = mail.url;
  await godwit.sql('DELETE FROM notifier.offsets');
  await notifier.start();
  const fresh = await degraded();
  const named = (await mailsTo(owner, 4)).map(({ text }) => /whk_\w+/.exec(text)[0]);
  expect(named.toSorted()).toEqual([sent.id, queued.id, unread.id, fresh.id]);
}, 120_000);

it('N5: a replica that starts without email does not silence one that has it', async () => {
  const replica = await godwit.startBeside(['notifier'], { GODWIT_SMTP_URL: '' });
  await replica.kill();
  await degraded();
  await mailsTo(owner, 1);
}, 120_000);
