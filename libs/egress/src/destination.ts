import type { EndpointSaved } from '@godwit/contracts';
import type { SendRequest } from './send.ts';
import { signingKey, type SigningKey } from './signing.ts';
import { targetOf, type Target } from './target.ts';

type Sealed = Pick<EndpointSaved, 'endpointId' | 'url' | 'secrets' | 'sealedHeaders'>;

/** An endpoint with its URL parsed and its secrets opened, once for all its requests. */
export class Destination {
  readonly target: Target;
  private readonly flatHeaders: string[];
  private readonly keys: { key: SigningKey; expiresAt: number }[];

  constructor(
    { endpointId, url, secrets, sealedHeaders }: Sealed,
    box: { open(sealed: string, owner: string): string },
  ) {
    this.target = targetOf(url);
    const headers = sealedHeaders ? (JSON.parse(box.open(sealedHeaders, endpointId)) as Record<string, string>) : {};
    this.flatHeaders = Object.entries(headers).flat();
    this.keys = secrets.map(({ sealed, expiresAt }) => ({
      key: signingKey(box.open(sealed, endpointId)),
      expiresAt: expiresAt ?? Infinity,
    }));
  }

  /** Signed with every secret that is valid `now`. */
  request(id: string, body: Buffer, now: number, timeoutMs: number): SendRequest {
    const keys = this.keys.filter(({ expiresAt }) => expiresAt > now).map(({ key }) => key);
    return { target: this.target, id, body, keys, headers: this.flatHeaders, timeoutMs };
  }
}
