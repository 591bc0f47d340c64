import { createHmac, createSecretKey, randomBytes, type KeyObject } from 'node:crypto';

/** The `webhook-signature` header of Standard Webhooks 1.0.0: one signature for each key. */
export function signatures(keys: readonly SigningKey[], id: string, timestamp: string, body: Buffer): string {
  const start = `${id}.${timestamp}.`;
  let header = '';
  for (const key of keys) {
    header += `${header && ' '}v1,${createHmac('sha256', key).update(start).update(body).digest('base64')}`;
  }
  return header;
}

const PREFIX = 'whsec_';

/** Unlike a buffer, it shows nothing of the secret when it is printed or serialized. */
export type SigningKey = KeyObject;

export function newSecret(): string {
  return PREFIX + randomBytes(32).toString('base64');
}

export function signingKey(secret: string): SigningKey {
  return createSecretKey(secret.slice(PREFIX.length), 'base64');
}
