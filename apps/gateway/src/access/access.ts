import { Injectable } from '@nestjs/common';
import { DataSource } from 'typeorm';
import { ApiError } from '../api/api-error.ts';
import { writeTime } from '../api/time.ts';
import type { Caller, Grant } from './caller.ts';
import { KeyEntity } from './key.entity.ts';
import { Keyring } from './keyring.ts';
import { permit, type Guarded } from './permissions.ts';

/** Decides who is calling, and whether they may, for every interface. */
@Injectable()
export class Access {
  constructor(
    private readonly keyring: Keyring,
    private readonly dataSource: DataSource,
  ) {}

  /**
   * Takes the call's `Authorization` and `X-Organization-Id`. For a key in use it answers or throws at once; only
   * another key makes a promise. A stream should ask again for each message, so that a revocation ends it.
   */
  grant(authorization: string | undefined, organization: string | undefined, call: Guarded): Grant | Promise<Grant> {
    const key = /^bearer +(\S+)$/i.exec(authorization ?? '')?.[1] ?? '';
    const known = this.keyring.known(key);
    if (known) return permit(valid(known), organization, call);
    return this.keyring.lookUp(key).then((found) => permit(valid(found), organization, call));
  }

  /**
   * Throws unless the key is still stored. A grant rests on what the keyring remembered before the body arrived, and
   * since then the organization may have been deleted and its id given to someone else.
   */
  async confirm(caller: Caller): Promise<void> {
    if (caller.kind === 'admin') return;
    const stored = await this.dataSource.manager.existsBy(KeyEntity, { id: caller.keyId });
    valid(stored ? caller : undefined);
  }
}

function valid(caller: Caller | undefined): Caller {
  if (!caller) throw new ApiError('Unauthorized', 'Send a valid key in the header "Authorization: Bearer KEY".');
  if (caller.expiresAt !== null && caller.expiresAt <= Date.now())
    throw new ApiError('Unauthorized', `This portal link expired at ${writeTime(caller.expiresAt)}. Get a new one.`);
  return caller;
}
