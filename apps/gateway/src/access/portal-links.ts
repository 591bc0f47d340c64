import { Loop, publicUrlOf, SETTINGS, type Settings } from '@godwit/runtime';
import { Inject, Injectable, type OnModuleDestroy } from '@nestjs/common';
import { DataSource, LessThan } from 'typeorm';
import { ApiError } from '../api/api-error.ts';
import type { AnswerTo, CallOf } from '../api/operation.ts';
import { writeTime } from '../api/time.ts';
import { Idempotency } from '../idempotency/idempotency.ts';
import { findOrganization } from '../organizations/find-organization.ts';
import type { Caller } from './caller.ts';
import { KeyEntity } from './key.entity.ts';
import type { createPortalLink } from './key.operations.ts';
import { storeNewKey } from './store-new-key.ts';

const DEFAULT_LIFETIME_S = 3600;
/** So long, the holder of a link is told that it has expired, rather than that it is unknown. */
const KEEP_EXPIRED_MS = 24 * 3_600_000;
const SWEEP_INTERVAL_MS = 60_000;

@Injectable()
export class PortalLinks implements OnModuleDestroy {
  private readonly sweeping = new Loop('Forgetting expired portal links', async () => {
    await this.dataSource.manager.delete(KeyEntity, { expiresAt: LessThan(new Date(Date.now() - KEEP_EXPIRED_MS)) });
    return SWEEP_INTERVAL_MS;
  });

  constructor(
    @Inject(SETTINGS) private readonly settings: Settings,
    private readonly dataSource: DataSource,
    private readonly idempotency: Idempotency,
  ) {}

  create(
    maker: Caller,
    organizationId: string,
    body: CallOf<typeof createPortalLink>['body'],
  ): AnswerTo<typeof createPortalLink> {
    const expiresAt = new Date(Date.now() + 1000 * (body.expires_in ?? DEFAULT_LIFETIME_S));
    const madeBy = maker.kind === 'publisher' ? maker.keyId : null;
    return this.dataSource.transaction(async (transaction) => {
      await transaction.query(
        `INSERT INTO gateway.organizations (id, name, owner_emails, created_at, updated_at)
         VALUES ($1::text, $1::text, '{}', $2, $2) ON CONFLICT DO NOTHING`,
        [organizationId, new Date()],
      );
      // Either may have been deleted a moment ago, and neither may be until the link is stored.
      await findOrganization(transaction, organizationId, 'lock');
      const lock = { mode: 'pessimistic_read' } as const;
      if (madeBy !== null && !(await transaction.findOne(KeyEntity, { where: { id: madeBy }, lock })))
        throw new ApiError('Unauthorized', 'This key has been revoked.');

      const readOnly = body.read_only ?? false;
      const link = await storeNewKey(transaction, { kind: 'portal', organizationId, madeBy, readOnly, expiresAt });
      return this.idempotency.keep(transaction, {
        id: link.stored.id,
        // Browsers send a fragment neither to the server nor in a referrer.
        url: `${publicUrlOf(this.settings)}/dashboard/organizations/${organizationId}#token=${link.key}`,
        read_only: readOnly,
        expires_at: writeTime(expiresAt),
      });
    });
  }

  onModuleDestroy(): Promise<void> {
    return this.sweeping.stop();
  }
}
