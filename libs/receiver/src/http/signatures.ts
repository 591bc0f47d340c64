import { Webhook } from 'standardwebhooks';
import { Refusal } from './refusal.ts';

export type HeaderOf = (name: string) => string | undefined;

/** One or several. An unset or empty one is skipped, so a variable for the previous secret can stay in the list. */
export type Secrets = string | undefined | readonly (string | undefined)[];

const SIGNED_HEADERS = ['webhook-id', 'webhook-timestamp', 'webhook-signature'];

export class Signatures {
  private readonly verifiers: Webhook[];

  constructor(secrets: Secrets) {
    this.verifiers = [secrets].flat().flatMap((secret, index) => (secret?.trim() ? verifierOf(secret, index) : []));
    if (this.verifiers.length === 0) throw new TypeError("secrets is empty: give the endpoint's whsec_ secret.");
  }

  /** Throws unless one of the secrets signed this request in the last five minutes. */
  verify(header: HeaderOf, body: Buffer): void {
    const headers = Object.fromEntries(SIGNED_HEADERS.map((name) => [name, header(name) ?? '']));
    let reason = '';
    for (const verifier of this.verifiers) {
      try {
        verifier.verify(body, headers, { jsonParse: false });
        return;
      } catch (error) {
        reason = (error as Error).message;
      }
    }
    throw new Refusal(401, `${reason}.`);
  }
}

function verifierOf(secret: string, index: number): Webhook {
  try {
    return new Webhook(secret);
  } catch {
    // The decoder's own message may quote a part of the secret.
    throw new TypeError(`Secret number ${index + 1} is not whsec_ followed by base64.`);
  }
}
