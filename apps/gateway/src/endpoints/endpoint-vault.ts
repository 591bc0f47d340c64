import { Destination, newSecret, openUrl, PASSWORD_MASK, passwordIn, withPassword } from '@godwit/egress';
import { SecretBox, SETTINGS, type Settings } from '@godwit/runtime';
import { Inject, Injectable } from '@nestjs/common';
import { ApiError } from '../api/api-error.ts';
import { writeTime } from '../api/time.ts';
import type { EndpointEntity } from './endpoint.entity.ts';

const MOST_SECRETS = 5;

/** The encrypted parts of an endpoint: its signing secrets, its custom headers and the password in its URL. */
@Injectable()
export class EndpointVault {
  constructor(
    @Inject(SETTINGS) private readonly settings: Settings,
    private readonly box: SecretBox,
  ) {}

  open(endpoint: EndpointEntity): Destination {
    const { id, url, sealedPassword, secrets, sealedHeaders } = endpoint;
    return new Destination({ endpointId: id, url, sealedPassword, secrets, sealedHeaders }, this.box);
  }

  /** Answers whether requests change. The mask keeps the stored password, but hands it to no other host or user. */
  setUrl(endpoint: EndpointEntity, given: string): boolean {
    const before = this.urlOf(endpoint);
    const url = passwordIn(given) === PASSWORD_MASK ? unmasked(given, before) : given;
    if (URL.parse(before)?.href === new URL(url).href) return false;
    this.sealUrl(endpoint, url);
    return true;
  }

  /** The present secret, if there is one, goes on signing for the overlap. */
  addSecret(endpoint: EndpointEntity, secret = newSecret()): string {
    const now = Date.now();
    const older = endpoint.secrets
      .map(({ sealed, expiresAt }) => ({ sealed, expiresAt: expiresAt ?? now + this.settings.secretOverlapMs }))
      .filter(({ expiresAt }) => expiresAt > now);
    if (older.length >= MOST_SECRETS) {
      const next = writeTime(Math.min(...older.map(({ expiresAt }) => expiresAt)));
      throw new ApiError(
        'WebhookTooManySecrets',
        `${MOST_SECRETS} secrets are valid already. The oldest expires at ${next}.`,
      );
    }
    endpoint.secrets = [{ sealed: this.box.seal(secret, endpoint.id), expiresAt: null }, ...older];
    endpoint.secretHint = hintOf(secret);
    return secret;
  }

  /** Encrypts everything again, with the present key. */
  reseal(endpoint: EndpointEntity): void {
    const again = (sealed: string) => this.box.reseal(sealed, endpoint.id);
    endpoint.secrets = endpoint.secrets.map((secret) => ({ ...secret, sealed: again(secret.sealed) }));
    endpoint.sealedHeaders &&= again(endpoint.sealedHeaders);
    this.sealUrl(endpoint, this.urlOf(endpoint));
  }

  /** Works out again what the API shows of the encrypted parts. */
  describe(endpoint: EndpointEntity): void {
    const { id, secrets, sealedHeaders } = endpoint;
    endpoint.secretHint = secrets[0] ? hintOf(this.box.open(secrets[0].sealed, id)) : '';
    endpoint.headerNames = sealedHeaders ? Object.keys(JSON.parse(this.box.open(sealedHeaders, id)) as object) : [];
  }

  setHeaders(endpoint: EndpointEntity, headers: Record<string, string>): void {
    endpoint.headerNames = Object.keys(headers);
    endpoint.sealedHeaders =
      endpoint.headerNames.length > 0 ? this.box.seal(JSON.stringify(headers), endpoint.id) : null;
  }

  private urlOf({ id, url, sealedPassword }: EndpointEntity): string {
    return openUrl({ endpointId: id, url, sealedPassword }, this.box);
  }

  private sealUrl(endpoint: EndpointEntity, url: string): void {
    const password = passwordIn(url);
    endpoint.url = withPassword(url, PASSWORD_MASK);
    endpoint.sealedPassword = password === undefined ? null : this.box.seal(password, endpoint.id);
  }
}

function unmasked(given: string, stored: string): string {
  const password = passwordIn(stored);
  const loginOf = (url: string) => new URL('/', withPassword(url, PASSWORD_MASK)).href;
  if (password !== undefined && loginOf(given) === loginOf(stored)) return withPassword(given, password);
  throw ApiError.invalid(
    'url',
    'holds the mask that hides a password: for a new host or user, give the password itself',
  );
}

function hintOf(secret: string): string {
  return secret.slice(-4);
}
