import { createCipheriv, createDecipheriv, hash, hkdfSync, randomBytes, timingSafeEqual } from 'node:crypto';
import { Inject, Injectable } from '@nestjs/common';
import { required, SETTINGS, type Settings } from './settings.ts';
import { StartupError } from './startup-error.ts';

const CIPHER = 'aes-256-gcm';
const NONCE_BYTES = 12;
const TAG_BYTES = 16;

/** Encrypts secrets for rest, as `v1.`, a name for the key, a dot, and base64url of nonce, ciphertext and tag. */
@Injectable()
export class SecretBox {
  /** How everything that is sealed now begins. */
  readonly prefix: string;
  /** The same for the previous key too. */
  readonly knownPrefixes: string[];
  private readonly keys: [Key, ...Key[]];

  constructor(@Inject(SETTINGS) settings: Settings) {
    this.keys = [keyOf(required(settings, 'encryptionKey'))];
    if (settings.previousEncryptionKey) this.keys.push(keyOf(settings.previousEncryptionKey));
    this.prefix = this.keys[0].prefix;
    this.knownPrefixes = this.keys.map(({ prefix }) => prefix);
  }

  static wrongKey(): StartupError {
    return new StartupError(
      'GODWIT_ENCRYPTION_KEY does not open the stored secrets: set it, or GODWIT_ENCRYPTION_KEY_PREVIOUS, to the key that they were saved with.',
    );
  }

  /** The result opens only for the same `owner`, so it cannot be moved to another row. */
  seal(secret: string, owner: string): string {
    const nonce = randomBytes(NONCE_BYTES);
    const cipher = createCipheriv(CIPHER, this.keys[0].bytes, nonce).setAAD(Buffer.from(owner));
    return (
      this.prefix +
      Buffer.concat([nonce, cipher.update(secret), cipher.final(), cipher.getAuthTag()]).toString('base64url')
    );
  }

  /** The same secret under the present key. */
  reseal(sealed: string, owner: string): string {
    return this.seal(this.open(sealed, owner), owner);
  }

  open(sealed: string, owner: string): string {
    const key = this.keys.find(({ prefix }) => sealed.startsWith(prefix));
    if (!key) throw SecretBox.wrongKey();
    const bytes = Buffer.from(sealed.slice(key.prefix.length), 'base64url');
    try {
      const decipher = createDecipheriv(CIPHER, key.bytes, bytes.subarray(0, NONCE_BYTES), { authTagLength: TAG_BYTES })
        .setAAD(Buffer.from(owner))
        .setAuthTag(bytes.subarray(-TAG_BYTES));
      return Buffer.concat([decipher.update(bytes.subarray(NONCE_BYTES, -TAG_BYTES)), decipher.final()]).toString();
    } catch {
      throw SecretBox.wrongKey();
    }
  }
}

interface Key {
  bytes: Buffer;
  prefix: string;
}

function keyOf(setting: string): Key {
  const derive = (purpose: string, length: number) => Buffer.from(hkdfSync('sha256', setting, '', purpose, length));
  return {
    bytes: derive('godwit secrets v1', 32),
    prefix: `v1.${derive('godwit key name', 6).toString('base64url')}.`,
  };
}

/** A check for one key, whose timing says nothing about that key. */
export function keyMatcher(expected: string): (offered: string) => boolean {
  const digest = hash('sha256', expected, 'buffer');
  return (offered) => timingSafeEqual(digest, hash('sha256', offered, 'buffer'));
}
