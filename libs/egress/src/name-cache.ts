import { isIP } from 'node:net';
import { LRUCache } from 'lru-cache';

/** Remembers answers for their TTL and failures briefly, and shares a look-up that is under way. */
export class NameCache {
  private readonly lookUps = new LRUCache<string, Promise<Answer>>({ max: MAX_NAMES });

  constructor(private readonly resolve: Resolve) {}

  async addressesOf(host: string): Promise<readonly string[]> {
    return fixedAddresses(host) ?? (await (this.lookUps.get(host) ?? this.lookUp(host))).addresses;
  }

  private lookUp(host: string): Promise<Answer> {
    const lookUp = this.resolve(host);
    const keep = (ttl: number) => void this.lookUps.set(host, lookUp, { ttl });
    keep(MAX_LOOK_UP_MS);
    lookUp.then(
      (answer) => keep(Math.min(Math.max(answer.ttlMs, MIN_TTL_MS), MAX_TTL_MS)),
      () => keep(MIN_TTL_MS),
    );
    return lookUp;
  }
}

const MAX_NAMES = 10_000;
const MAX_LOOK_UP_MS = 30_000;
/** Shorter than the first retry's wait, so that the retry asks again. */
const MIN_TTL_MS = 2000;
const MAX_TTL_MS = 300_000;

/** Gives at least one address, or rejects. */
export type Resolve = (name: string) => Promise<Answer>;

export interface Answer {
  addresses: readonly string[];
  ttlMs: number;
}

/** The addresses of a host that needs no look-up: an IP address, or a name that RFC 6761 ties to loopback. */
export function fixedAddresses(host: string): readonly string[] | undefined {
  if (isIP(host)) return [host];
  return /(^|\.)localhost\.?$/.test(host) ? ['127.0.0.1', '::1'] : undefined;
}
