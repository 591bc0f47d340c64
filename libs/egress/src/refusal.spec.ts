import * as fc from 'fast-check';
import { AddressGuard } from './address-guard.ts';
import { refusalOf } from './refusal.ts';

const names = {
  'public.test': ['8.8.8.8'],
  'inner.test': ['10.1.2.3'],
  'mixed.test': ['10.1.2.3', '8.8.8.8'],
};

async function resolve(name) {
  if (name === 'hangs.test') await new Promise(() => undefined);
  if (!names[name]) throw new Error('No such name');
  return { addresses: names[name], ttlMs: 0 };
}

const refusal = (url, networks = []) => refusalOf(url, new AddressGuard(networks), resolve);

it.each([
  'https://public.test/hooks?a=1',
  'HTTPS://user:secret@public.test:8443/Zoë',
  'https://8.8.8.8/',
  'https://[2606:4700::1111]/',
  'https://mixed.test/',
  'https://not-yet.test/',
  'https://hangs.test/',
])('H9: %s may be saved', async (url) => {
  expect(await refusal(url)).toBeUndefined();
});

it.each([
  ...['2130706433', '0x7f.1', '0177.0.0.1', '127.1', '①②⑦.0.0.1', '0', 'localhost.', 'app.LOCALHOST', 'inner.test'],
  ...['10.0.0.1', '172.16.0.1', '192.168.0.1', '169.254.0.1', '100.64.0.1', '198.18.0.1', '224.0.0.1', '168.63.129.16'],
  ...['[::]', '[::1]', '[::ffff:127.0.0.1]', '[::7f00:1]', '[64:ff9b::a00:1]', '[64:ff9b:1::1]', '[2002:a00:1::]'],
  ...['[2001::1]', '[fe80::1]', '[fd00::1]', 'public.test@127.0.0.1'],
])('H9: the host %s is refused', async (host) => {
  expect(await refusal(`https://${host}/`)).toMatch(/publicly reachable/);
});

it.each([
  ['public.test/hooks', /start with https/],
  ['ftp://public.test/', /start with https/],
  ['https:public.test', /start with https/],
  ['https://public.test:99999/', /host or port/],
  ['https://public.test:0/', /host or port/],
  [' https://public.test/', /white space/],
  ['https://public.test/a\nb', /control/],
  ['https://public.test/\0', /control/],
  ['https://pub\u200blic.test/', /invisible/],
  ['https://public.test\\@inner.test/', /backslash/],
])('H9: %j is refused with its cause', async (url, cause) => {
  expect(await refusal(url)).toMatch(cause);
});

it('H9: a URL has at most 2,048 characters', async () => {
  expect(await refusal('https://public.test/'.padEnd(2048, 'a'))).toBeUndefined();
  expect(await refusal('https://public.test/'.padEnd(2049, 'a'))).toMatch(/2,048/);
});

it('H9: allowed networks are exempt, and only they may use plain HTTP', async () => {
  const networks = ['10.1.0.0/16', '127.0.0.0/8', 'fd00::/8'];
  for (const url of ['http://inner.test/', 'https://inner.test/', 'http://localhost:3000/', 'http://[fd00::1]/']) {
    expect(await refusal(url, networks)).toBeUndefined();
  }
  for (const url of ['http://public.test/', 'http://not-yet.test/', 'http://10.2.0.1/']) {
    expect(await refusal(url, networks)).toMatch(/must use HTTPS/);
  }
});

it('H9: no spelling of a private address is let through', () =>
  fc.assert(
    fc.asyncProperty(fc.constantFrom(10, 127), fc.nat(2 ** 24 - 1), async (first, rest) => {
      const number = first * 2 ** 24 + rest;
      const groups = `${(number >>> 16).toString(16)}:${(number & 0xffff).toString(16)}`;
      const ipv6 = [`[::${groups}]`, `[::ffff:${groups}]`, `[64:ff9b::${groups}]`, `[2002:${groups}::]`];
      for (const host of [number, `0x${number.toString(16)}`, `0${number.toString(8)}`, `${first}.${rest}`, ...ipv6]) {
        expect(await refusal(`https://${host}/`)).toMatch(/publicly reachable/);
      }
    }),
    { seed: 1 },
  ));
