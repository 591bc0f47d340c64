import { createSocket } from 'node:dgram';
import { once } from 'node:events';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { eventually } from '@godwit/testing';
import packet from 'dns-packet';
import { NameCache } from './name-cache.ts';
import { SystemResolver } from './system-resolver.ts';

const zone = {
  'both.test': { A: '127.0.0.1', AAAA: '::1' },
  'six.test': { AAAA: '::1' },
  'mute-six.test': { A: '127.0.0.2', AAAA: 'hang' },
  'orders.svc.test': { A: '127.0.0.3' },
  container: { A: '127.0.0.4' },
};
let server, folder, resolver, names, asked;

beforeEach(async () => {
  asked = [];
  server = createSocket('udp4').on('message', (message, from) => {
    const { id, questions } = packet.decode(message);
    const [{ name, type }] = questions;
    if (type === 'A') asked.push(name);
    const data = zone[name]?.[type];
    if (name.startsWith('hangs') || data === 'hang') return;
    const answers = data ? [{ name, type, data, ttl: 60 }] : [];
    const flags = zone[name] ? 0 : 3;
    server.send(packet.encode({ type: 'response', id, flags, questions, answers }), from.port, from.address);
  });
  await once(server.bind(0, '127.0.0.1'), 'listening');

  folder = mkdtempSync(join(tmpdir(), 'godwit-names-'));
  const [hostsFile, resolvConf] = [join(folder, 'hosts'), join(folder, 'resolv.conf')];
  writeFileSync(hostsFile, '127.0.0.5 listed\n');
  writeFileSync(resolvConf, 'search svc.test\n');
  resolver = new SystemResolver({ hostsFile, resolvConf, servers: [`127.0.0.1:${server.address().port}`] });
  names = new NameCache((name) => resolver.resolve(name));
});

afterEach(() => {
  resolver.close();
  server.close();
  rmSync(folder, { recursive: true });
});

it.each([
  ['both.test', ['127.0.0.1', '::1']],
  ['both.test.', ['127.0.0.1', '::1']],
  ['six.test', ['::1']],
  ['mute-six.test', ['127.0.0.2']],
  ['orders', ['127.0.0.3']],
  ['container', ['127.0.0.4']],
  ['listed', ['127.0.0.5']],
  ['localhost', ['127.0.0.1', '::1']],
])('finds %s', async (name, addresses) => {
  expect(await names.addressesOf(name)).toEqual(addresses);
});

it('goes on with other names while many hang', async () => {
  let ended = 0;
  for (let i = 0; i < 20; i++) names.addressesOf(`hangs-${i}.test`).catch(() => ended++);
  await eventually(() => expect(new Set(asked).size).toBe(20));
  expect(await names.addressesOf('both.test')).toContain('127.0.0.1');
  expect(ended).toBe(0);
});

it('shares a look-up under way, and keeps its answer', async () => {
  const [first, second] = await Promise.all([names.addressesOf('both.test'), names.addressesOf('both.test')]);
  expect(second).toBe(first);
  expect(await names.addressesOf('both.test')).toBe(first);
});

it('remembers a failure only briefly', async () => {
  const failure = await names.addressesOf('new.test').catch((error) => error);
  expect(failure.code).toBe('ENOTFOUND');
  zone['new.test'] = { A: '127.0.0.6' };
  await expect(names.addressesOf('new.test')).rejects.toBe(failure);
  expect(await eventually(() => names.addressesOf('new.test'))).toEqual(['127.0.0.6']);
});
