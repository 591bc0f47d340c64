import { AddressGuard } from './address-guard.ts';
import { ConnectionPool } from './connection-pool.ts';
import { Dialer } from './dialer.ts';
import { Exchange } from './exchange.ts';
import { NameCache, type Resolve } from './name-cache.ts';
import { refusalOf } from './refusal.ts';
import type { SendRequest, SendResult } from './send.ts';
import { SystemResolver } from './system-resolver.ts';

/** The one way out to customers' URLs. It sets no limit on requests under way: that is the caller's job. */
export class Egress {
  private readonly system = new SystemResolver();
  private readonly resolve: Resolve;
  private readonly guard: AddressGuard;
  private readonly pool: ConnectionPool;

  constructor(options: EgressOptions) {
    this.resolve = options.resolve ?? ((name) => this.system.resolve(name));
    this.guard = new AddressGuard(options.allowNetworks);
    this.pool = new ConnectionPool(new Dialer(this.guard, new NameCache(this.resolve), options.ca), options.maxIdle);
  }

  /** H9: undefined if the URL may be saved, or else a sentence that names the cause. */
  refusal(url: string): Promise<string | undefined> {
    return refusalOf(url, this.guard, this.resolve);
  }

  /** One signed POST (D1, D2, D4). Never rejects. */
  send(request: SendRequest): Promise<SendResult> {
    return new Promise((resolve) => new Exchange(this.pool, request, resolve).start());
  }

  /** Closes every socket at once. Requests that have no status yet, and later ones, end as `unsent`. */
  close(): Promise<void> {
    this.pool.close();
    this.system.close();
    return Promise.resolve();
  }
}

export interface EgressOptions {
  /** CIDR networks that are exempt from H9. */
  allowNetworks: readonly string[];
  /** In place of the machine's hosts file and DNS. */
  resolve?: Resolve;
  /** A PEM certificate to trust in place of the usual authorities. */
  ca?: string;
  /** The most idle connections to keep, over all hosts. */
  maxIdle?: number;
}
