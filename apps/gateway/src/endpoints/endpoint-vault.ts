import { Destination, newSecret } from '@godwit/egress';
import { SecretBox, SETTINGS, type Settings } from '@godwit/runtime';
import { Inject, Injectable } from '@nestjs/common';
import { ApiError } from '../api/api-error.ts';
import { writeTime } from '../api/time.ts';
import type { EndpointEntity } from './endpoint.entity.ts';

const MOST_SECRETS = 5;

/** The encrypted parts of an endpoint: its signing secrets and its custom headers. */
@Injectable()
export class EndpointVault {
  constructor(
    @Inject(SETTINGS) private readonly settings: Settings,
    private readonly box: SecretBox,
  ) {}

  open(endpoint: EndpointEntity): Destination {
    const { id, url, secrets, sealedHeaders } = endpoint;
    return new Destination({ endpointId: id, url, secrets, sealedHeaders }, this.box);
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
}

function hintOf(secret: string): string {
  return secret.slice(-4);
}
