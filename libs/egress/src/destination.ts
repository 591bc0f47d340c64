import type { EndpointSaved } from '@godwit/contracts';
import type { SendRequest } from './send.ts';
import { signingKey, type SigningKey } from './signing.ts';
import { targetOf, type Target } from './target.ts';
import { PASSWORD_MASK, passwordIn, withPassword } from './url-password.ts';

type SealedUrl = Pick<EndpointSaved, 'endpointId' | 'url' | 'sealedPassword'>;
type Sealed = SealedUrl & Pick<EndpointSaved, 'secrets' | 'sealedHeaders'>;

interface Box {
  open(sealed: string, owner: string): string;
}

/** An endpoint with its URL parsed and its secrets opened, once for all its requests. */
export class Destination {
  readonly target: Target;
  private readonly flatHeaders: string[];
  private readonly keys: { key: SigningKey; expiresAt: number }[];

  constructor(endpoint: Sealed, box: Box) {
    const { endpointId, secrets, sealedHeaders } = endpoint;
    this.target = targetOf(openUrl(endpoint, box));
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

/** The URL as its owner gave it. */
export function openUrl({ endpointId, url, sealedPassword }: SealedUrl, box: Box): string {
  if (!sealedPassword || passwordIn(url) !== PASSWORD_MASK) return url;
  return withPassword(url, box.open(sealedPassword, endpointId));
}
