import { hash, randomBytes } from 'node:crypto';
import type { KeyEntity } from './key.entity.ts';

const prefixes = { publisher: 'gw_pub_', organization: 'gw_org_', portal: 'gw_link_' };
const SHAPE = new RegExp(`^(${Object.values(prefixes).join('|')})[0-9a-f]{48}$`);

export function newKey(kind: KeyEntity['kind']): string {
  return prefixes[kind] + randomBytes(24).toString('hex');
}

export function couldBeKey(text: string): boolean {
  return SHAPE.test(text);
}

/** A key is 192 random bits, so a slow hash or a salt would add nothing. */
export function hashOf(key: string): string {
  return hash('sha256', key, 'base64url');
}
