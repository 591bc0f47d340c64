import { readSettings } from '@godwit/runtime';
import { createAuthority, startMailServer } from '@godwit/testing';
import { Mailer } from './mailer.ts';

const email = { id: 'one', subject: 'Subject', text: 'Text', html: '<p>Text</p>' };
let server, tls;
beforeAll(async () => (tls = await (await createAuthority()).issue()));
afterEach(() => server.close());

async function send(options, query = '', recipients = ['a@example.com'], script = {}) {
  server = Object.assign(await startMailServer(options), script);
  return new Mailer(readSettings({ ...server.settings, GODWIT_SMTP_URL: server.url + query })).send(email, recipients);
}

it.each([
  ['STARTTLS', false],
  ['TLS', true],
])('logs in and sends over %s', async (_, secure) => {
  expect(await send({ tls, secure, login: 'user:p@ss/word' }, '?tls.rejectUnauthorized=false')).toEqual([]);
  expect(server.mails).toMatchObject([{ encrypted: true, messageId: '<one@example.com>' }]);
});

it('sends nothing to a server with an untrusted certificate', async () => {
  await expect(send({ tls })).rejects.toThrow(/certificate/);
});

it('sends nothing in the clear when TLS is required', async () => {
  await expect(send({ login: 'user:password' }, '?requireTLS=true')).rejects.toThrow(/STARTTLS/);
});

it('tells which recipients were refused, and whether for good', async () => {
  const onRecipient = (address) => Number(address.slice(0, 3)) || undefined;
  const refusals = await send({}, '', ['550@Example.com', 'a@example.com', '450@example.com', '530@example.com'], {
    onRecipient,
  });
  expect(refusals.map(({ address, permanent }) => [address, permanent])).toEqual([
    ['550@Example.com', true],
    ['450@example.com', false],
    ['530@example.com', false],
  ]);
  expect(server.mails.map(({ recipients }) => recipients)).toEqual([['a@example.com']]);
});

it.each([[['.a@example.com']], [['.a@example.com', 'b@example.com']]])(
  'gives up the malformed address in %j, and says why',
  async (recipients) => {
    expect(await send({}, '', recipients)).toEqual([
      { address: '.a@example.com', permanent: true, answer: expect.stringContaining('Invalid recipient') },
    ]);
  },
);

it('notices the refusal of an address that went out in quotes', async () => {
  expect(await send({}, '', ['a..b@example.com'], { onRecipient: () => 450 })).toMatchObject([
    { address: 'a..b@example.com' },
  ]);
});

it('counts a refused message against all its recipients', async () => {
  const refusals = await send({}, '', ['a@example.com', 'b@example.com'], { onMail: () => 554 });
  expect(refusals.map(({ permanent }) => permanent)).toEqual([true, true]);
});

it.each([
  ['550 5.1.1 No such user', true],
  ['553 5.1.8 The domain of the sender does not exist', false],
  ['501 5.1.7 Bad sender', false],
  ['554 5.7.1 Relaying denied', false],
])('N5: "%s" at a recipient is for good: %s', async (answer, permanent) => {
  const refusals = await send({}, '', ['a@example.com'], { onRecipient: () => answer });
  expect(refusals).toEqual([{ address: 'a@example.com', permanent, answer }]);
});
