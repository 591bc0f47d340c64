import { spawn } from 'node:child_process';
import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { fileURLToPath } from 'node:url';
import { eventually, newTestInstall, TestGodwit } from '@godwit/testing';
import * as fc from 'fast-check';
import pg from 'pg';
import { Webhook } from 'standardwebhooks';

const MAIN = fileURLToPath(new URL('../dist/main.js', import.meta.url));
const secret = `whsec_${randomBytes(24).toString('base64')}`;
let env, url, db, tracker;

beforeEach(async () => {
  const { GODWIT_DATABASE_URL, GODWIT_PORT } = await newTestInstall();
  env = { DATABASE_URL: GODWIT_DATABASE_URL, PORT: GODWIT_PORT, WEBHOOK_SECRET: secret };
  url = `http://127.0.0.1:${env.PORT}/`;
  db = new pg.Pool({ connectionString: env.DATABASE_URL });
  await start();
});
afterEach(() => Promise.all([end('SIGKILL'), db.end()]));

async function start() {
  tracker = spawn(process.execPath, [MAIN], { env, stdio: ['ignore', 'pipe', 'inherit'], timeout: 90_000 });
  await once(tracker.stdout, 'data');
}

async function end(signal) {
  if (tracker.kill(signal)) await once(tracker, 'exit');
  return tracker.exitCode;
}

const rows = async (sql) => (await db.query(sql)).rows;
const messages = () =>
  rows(`SELECT id, event_count, status->>'value' AS status, total, currency FROM messages ORDER BY id`);
const cost = (transaction_amount, passthrough_amount) => ({
  currency_code: 'EUR',
  transaction_amount,
  passthrough_amount,
});

const historyOf = (n) => [
  { type: 'email.accepted', timestamp: '2026-05-01T12:00:00+02:00', data: { email_id: `em_${n}` } },
  { type: 'email.processed', timestamp: '2026-05-01T10:00:01.001Z', data: { email_id: `em_${n}` } },
  { type: 'email.delivered', timestamp: '2026-05-01T05:00:02-05:00', data: { email_id: `em_${n}` } },
  { type: 'sms.accepted', timestamp: '2026-05-01T10:00:00Z', data: { sms_id: `sms_${n}`, cost: cost('0.50', null) } },
  { type: 'sms.sent', timestamp: '2026-05-01T10:00:01Z', data: { sms_id: `sms_${n}`, cost: cost('0.10', null) } },
  { type: 'sms.delivered', timestamp: '2026-05-01T10:00:02Z', data: { sms_id: `sms_${n}`, cost: cost(null, '0.2') } },
];
const numbers = (count) => Array.from({ length: count }, (_, n) => String(n).padStart(3, '0'));
const outcomeOf = (count) => [
  ...numbers(count).map((n) => ({ id: `em_${n}`, event_count: 3, status: 'delivered', total: null, currency: null })),
  ...numbers(count).map((n) => ({
    id: `sms_${n}`,
    event_count: 3,
    status: 'delivered',
    total: '0.30',
    currency: 'EUR',
  })),
];
const shuffled = async (items) =>
  (await fc.sample(fc.shuffledSubarray(items, { minLength: items.length }), { seed: 8, numRuns: 1 }))[0];
const noneIsLeft = async () => expect(await rows('SELECT id FROM webhook_inbox_events')).toEqual([]);

it('K2, K4, K5: shuffled and repeated events give the right status and cost', async () => {
  const events = [...numbers(8).flatMap(historyOf), { type: 'contact.created', data: {} }];
  const requests = events.map((event, n) => ({ id: `msg_${n}`, body: JSON.stringify(event) }));

  for (const { id, body } of await shuffled([...requests, ...requests])) {
    const now = new Date();
    const headers = {
      'webhook-id': id,
      'webhook-timestamp': String(Math.floor(now / 1000)),
      'webhook-signature': new Webhook(secret).sign(id, now, body),
    };
    expect((await fetch(url, { method: 'POST', headers, body })).status).toBe(200);
  }

  await eventually(noneIsLeft);
  expect(await messages()).toEqual(outcomeOf(8));
  expect(await end('SIGTERM')).toBe(0);
});

it('K1, K2, K3: killed at random while Godwit sends to it, it applies every event once', async () => {
  const godwit = await TestGodwit.start({ GODWIT_RETRY_SCHEDULE: Array(20).fill('1s').join(',') });
  try {
    const org = await godwit.api.newOrganization();
    const endpoint = await org.addEndpoint(url, { secret });
    const test = await org.must('POST', `/v1/webhooks/${endpoint.id}/test`, { event_type: 'email.delivered' });
    expect(test).toMatchObject({ status: 'delivered', response_body: expect.stringContaining('not be processed') });

    const events = (await shuffled(numbers(80).flatMap(historyOf))).map((event) => org.event(event));
    for (const progress of await fc.sample(fc.noBias(fc.integer({ min: 1, max: 60 })), { seed: 8, numRuns: 4 })) {
      const stored = async () => (await rows('SELECT id FROM webhook_inbox_ids')).length;
      const before = await stored();
      await org.must('POST', '/v1/events/batch', { events: events.splice(0, 120) });
      await eventually(async () => expect(await stored()).toBeGreaterThanOrEqual(before + progress));
      await end('SIGKILL');
      await start();
    }

    await eventually(async () => {
      const delivered = await org.attempts(endpoint, { status: 'delivered' });
      expect(new Set(delivered.map((attempt) => attempt.event_id)).size).toBe(480);
    });
    await eventually(noneIsLeft);
    expect(await messages()).toEqual(outcomeOf(80));
  } finally {
    await godwit.kill();
  }
});
