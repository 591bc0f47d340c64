import { createCipheriv, createDecipheriv, hash, hkdfSync, randomBytes, timingSafeEqual } from 'node:crypto';
import { Inject, Injectable } from '@nestjs/common';
import { required, SETTINGS, type Settings } from './settings.ts';
import { StartupError } from './startup-error.ts';

const CIPHER = 'aes-256-gcm';
const NONCE_BYTES = 12;
const TAG_BYTES = 16;

/** Encrypts secrets for rest, as `v1.` + base64url of nonce, ciphertext and tag. */
@Injectable()
export class SecretBox {
  private readonly key: Buffer;

  constructor(@Inject(SETTINGS) settings: Settings) {
    this.key = Buffer.from(hkdfSync('sha256', required(settings, 'encryptionKey'), '', 'godwit secrets v1', 32));
  }

  /** The result opens only for the same `owner`, so it cannot be moved to another row. */
  seal(secret: string, owner: string): string {
    const nonce = randomBytes(NONCE_BYTES);
    const cipher = createCipheriv(CIPHER, this.key, nonce).setAAD(Buffer.from(owner));
    return `v1.${Buffer.concat([nonce, cipher.update(secret), cipher.final(), cipher.getAuthTag()]).toString('base64url')}`;
  }

  open(sealed: string, owner: string): string {
    const bytes = Buffer.from(sealed.slice('v1.'.length), 'base64url');
    try {
      const decipher = createDecipheriv(CIPHER, this.key, bytes.subarray(0, NONCE_BYTES), { authTagLength: TAG_BYTES })
        .setAAD(Buffer.from(owner))
        .setAuthTag(bytes.subarray(-TAG_BYTES));
      return Buffer.concat([decipher.update(bytes.subarray(NONCE_BYTES, -TAG_BYTES)), decipher.final()]).toString();
    } catch {
      throw new StartupError(
        'GODWIT_ENCRYPTION_KEY does not open the stored secrets: set the key that they were saved with.',
      );
    }
  }
}

/** A check for one key, whose timing says nothing about that key. */
export function keyMatcher(expected: string): (offered: string) => boolean {
  const digest = hash('sha256', expected, 'buffer');
  return (offered) => timingSafeEqual(digest, hash('sha256', offered, 'buffer'));
}
