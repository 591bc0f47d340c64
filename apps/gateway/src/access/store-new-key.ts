import { newId } from '@godwit/contracts';
import type { EntityManager } from 'typeorm';
import { hashOf, newKey } from './key-text.ts';
import { KeyEntity } from './key.entity.ts';

/** Answers the key's text, which is not kept. */
export async function storeNewKey(
  db: EntityManager,
  fields: Pick<KeyEntity, 'kind' | 'organizationId'> & Partial<KeyEntity>,
): Promise<{ key: string; stored: KeyEntity }> {
  const key = newKey(fields.kind);
  const stored = db.create(KeyEntity, {
    id: newId('key'),
    hash: hashOf(key),
    hint: key.slice(-4),
    description: '',
    readOnly: false,
    createdAt: new Date(),
    ...fields,
  });
  await db.insert(KeyEntity, stored);
  return { key, stored };
}
