import { idPattern } from '@godwit/contracts';
import { takeTurn } from '@godwit/postgres';
import { Injectable } from '@nestjs/common';
import { DataSource, IsNull, type FindOptionsWhere } from 'typeorm';
import { ApiError } from '../api/api-error.ts';
import { byAge } from '../api/entity-listing.ts';
import type { AnswerTo, CallOf } from '../api/operation.ts';
import { readPage, type Page } from '../api/pages.ts';
import { writeTime } from '../api/time.ts';
import { Idempotency } from '../idempotency/idempotency.ts';
import { findOrganization } from '../organizations/find-organization.ts';
import type { Caller } from './caller.ts';
import { KeyEntity } from './key.entity.ts';
import type { createPublisherKey, getCaller, Key, listPublisherKeys } from './key.operations.ts';
import { Keyring } from './keyring.ts';
import { storeNewKey } from './store-new-key.ts';

const MOST_KEYS = 100;
const KEY_ID = idPattern('key');

/** Organization keys and, where the organization is `null`, publisher keys. */
@Injectable()
export class KeysService {
  constructor(
    private readonly dataSource: DataSource,
    private readonly keyring: Keyring,
    private readonly idempotency: Idempotency,
  ) {}

  create(
    organizationId: string | null,
    { description }: CallOf<typeof createPublisherKey>['body'],
  ): AnswerTo<typeof createPublisherKey> {
    const kind = organizationId === null ? 'publisher' : 'organization';
    return this.dataSource.transaction(async (transaction) => {
      await (organizationId === null
        ? takeTurn(transaction, 'publisher keys')
        : findOrganization(transaction, organizationId, 'lock'));
      if ((await transaction.countBy(KeyEntity, keysOf(organizationId))) >= MOST_KEYS)
        throw new ApiError('KeyLimitReached', `There are ${MOST_KEYS} ${kind} keys already. Revoke one first.`);
      const { key, stored } = await storeNewKey(transaction, { kind, organizationId, description: description ?? '' });
      return this.idempotency.keep(transaction, { ...present(stored), key });
    });
  }

  async list(organizationId: string | null, query: CallOf<typeof listPublisherKeys>['query']): Promise<Page<Key>> {
    if (organizationId !== null) await findOrganization(this.dataSource.manager, organizationId);
    const keys = this.dataSource.createQueryBuilder(KeyEntity, 'key').where(keysOf(organizationId));
    return readPage(query, byAge(keys, 'desc'), present);
  }

  async revoke(organizationId: string | null, id: string): Promise<void> {
    const where = { id, organizationId: organizationId ?? IsNull() };
    if (!KEY_ID.test(id) || !(await this.dataSource.manager.delete(KeyEntity, where)).affected)
      throw new ApiError('NotFound', 'There is no such key here. It may be revoked already.', 'key_id');
    await this.keyring.recheck();
  }

  async describe({ kind, organizationId, readOnly, expiresAt }: Caller): AnswerTo<typeof getCaller> {
    const own = organizationId === null ? null : await findOrganization(this.dataSource.manager, organizationId);
    return {
      kind,
      organization: own && { id: own.id, name: own.name },
      read_only: readOnly,
      expires_at: expiresAt === null ? null : writeTime(expiresAt),
    };
  }
}

function keysOf(organizationId: string | null): FindOptionsWhere<KeyEntity> {
  return organizationId === null
    ? { kind: 'publisher', organizationId: IsNull() }
    : { kind: 'organization', organizationId };
}

function present({ id, description, hint, createdAt }: KeyEntity): Key {
  return { id, description, key_hint: hint, created_at: writeTime(createdAt) };
}
