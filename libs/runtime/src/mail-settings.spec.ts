import * as fc from 'fast-check';
import { readSettings } from './settings.ts';

const smtp = (url) => readSettings({ GODWIT_SMTP_URL: url }).smtp;

it.each([
  ['smtp://user:secret@mail.example.com', { port: 587, secure: false, requireTLS: true }],
  ['smtp://user:secret@10.0.0.1:25?requireTLS=false', { port: 25, requireTLS: true }],
  ['smtp://user:secret@localhost.example.com', { requireTLS: true }],
  ['smtp://user:secret@localhost:2525', { requireTLS: false }],
  ['smtp://user:secret@[::1]:2525', { host: '::1', requireTLS: false }],
  ['smtp://relay.example.com:25', { auth: undefined, requireTLS: false }],
  ['smtps://mail.example.com', { port: 465, secure: true, tls: { rejectUnauthorized: true } }],
  ['smtp://mail.example.com:465', { secure: true }],
  ['smtp://me@example.com:100%@mail.example.com', { auth: { user: 'me@example.com', pass: '100%' } }],
])('reads %s', (url, options) => {
  expect(smtp(url)).toMatchObject(options);
});

it.each([
  'mail.example.com:25',
  'smtp://user:secret@mail.example.com?ignoreTLS=true',
  'smtp://user:secret@mail.example.com?debug=true',
  'smtp://user:12/secret@mail.example.com',
  'smtp://user:12#secret@mail.example.com',
])('refuses %s without repeating it', (url) => {
  expect(() => smtp(url)).toThrow(/^GODWIT_SMTP_URL must be a URL (?!.*secret)/);
});

it('keeps any percent-encoded password', async () => {
  await fc.assert(
    fc.property(fc.string({ unit: 'grapheme' }), (pass) => {
      expect(smtp(`smtp://user:${encodeURIComponent(pass)}@mail.example.com`).auth).toEqual({ user: 'user', pass });
    }),
    { seed: 1 },
  );
});

it('reads a sender with or without a name', () => {
  const from = (text) => readSettings({ GODWIT_MAIL_FROM: text }).mailFrom;
  expect(from('hooks@example.com')).toEqual({ name: '', address: 'hooks@example.com' });
  expect(from('"Acme, Inc." <hooks@example.com>')).toEqual({ name: 'Acme, Inc.', address: 'hooks@example.com' });
  expect(() => from('Acme')).toThrow('GODWIT_MAIL_FROM must be an email address');
});
