import { setTimeout as sleep } from 'node:timers/promises';
import type { AddressGuard } from './address-guard.ts';
import { fixedAddresses, type Resolve } from './name-cache.ts';
import { targetOf } from './target.ts';

/** Rule H9 when a URL is saved: why it may not be, if so. */
export async function refusalOf(url: string, guard: AddressGuard, resolve: Resolve): Promise<string | undefined> {
  const flaw = flawOf(url);
  if (flaw) return flaw;

  const { host, secure } = targetOf(url);
  const addresses = fixedAddresses(host) ?? (await addressesIfQuick(host, resolve));
  // One good address is enough, as the dial leaves out the others.
  if (addresses.some((address) => guard.permits(address, secure))) return undefined;
  if (!secure) return 'The URL must use HTTPS: plain HTTP is only for hosts in GODWIT_ALLOW_NETWORKS.';
  if (addresses.length === 0) return undefined;
  return 'The URL must be publicly reachable: its host is a private or reserved address outside GODWIT_ALLOW_NETWORKS.';
}

const MAX_URL_LENGTH = 2048;
const LOOK_UP_WAIT_MS = 2000;

function flawOf(url: string): string | undefined {
  if (url.length > MAX_URL_LENGTH) return 'The URL is longer than 2,048 characters.';
  // The parser drops or rewrites these without a word, so the URL that is shown would not be the one that is called.
  if (/[\s\p{Cc}\p{Cf}\p{Cs}\p{Default_Ignorable_Code_Point}\\]/u.test(url)) {
    return 'The URL holds white space, a backslash, or a control or invisible character: remove or percent-encode it.';
  }
  if (!/^https?:\/\/[^/]/i.test(url)) return 'The URL must start with https:// and a host.';
  const parsed = URL.parse(url);
  if (!parsed || parsed.port === '0') return 'The URL has an invalid host or port.';
  return undefined;
}

/** Not cached: an owner who has just corrected a record should not be refused for the old one. */
function addressesIfQuick(host: string, resolve: Resolve): Promise<readonly string[]> {
  const lookUp = resolve(host).then(
    (answer) => answer.addresses,
    () => [],
  );
  return Promise.race([lookUp, sleep(LOOK_UP_WAIT_MS, [], { ref: false })]);
}
