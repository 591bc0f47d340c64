import { select } from '@godwit/postgres';
import { SETTINGS, type Settings } from '@godwit/runtime';
import { Inject, Injectable } from '@nestjs/common';
import { DataSource } from 'typeorm';
import { Keyring } from '../access/keyring.ts';
import { byAge } from '../api/entity-listing.ts';
import type { CallOf } from '../api/operation.ts';
import { readPage, type Page } from '../api/pages.ts';
import { writeTime } from '../api/time.ts';
import { EndpointEntity } from '../endpoints/endpoint.entity.ts';
import { EndpointOutbox } from '../endpoints/endpoint.outbox.ts';
import { eraseEvents } from '../events/erasures.ts';
import { IdempotencyStore } from '../idempotency/idempotency.store.ts';
import { Idempotency } from '../idempotency/idempotency.ts';
import { findOrganization } from './find-organization.ts';
import { OrganizationEntity } from './organization.entity.ts';
import type { listOrganizations, Organization, putOrganization } from './organization.operations.ts';

@Injectable()
export class OrganizationsService {
  constructor(
    @Inject(SETTINGS) private readonly settings: Settings,
    private readonly dataSource: DataSource,
    private readonly outbox: EndpointOutbox,
    private readonly keyring: Keyring,
    private readonly answers: IdempotencyStore,
    private readonly idempotency: Idempotency,
  ) {}

  put(
    id: string,
    body: CallOf<typeof putOrganization>['body'],
  ): Promise<{ organization: Organization; created: boolean }> {
    return this.dataSource.transaction(async (transaction) => {
      const [row] = await select<{ created: boolean }>(
        transaction,
        `INSERT INTO gateway.organizations (id, name, owner_emails, created_at, updated_at) VALUES ($1, $2, $3, $4, $4)
         ON CONFLICT (id) DO UPDATE SET name = $2, owner_emails = $3, updated_at = $4
         RETURNING xmax = 0 AS created`,
        [id, body.name, [...new Set(body.owner_emails)], new Date()],
      );
      return { organization: present(await findOrganization(transaction, id)), created: row?.created ?? false };
    });
  }

  async get(id: string): Promise<Organization> {
    return present(await findOrganization(this.dataSource.manager, id));
  }

  list(query: CallOf<typeof listOrganizations>['query']): Promise<Page<Organization>> {
    const organizations = this.dataSource.createQueryBuilder(OrganizationEntity, 'organization');
    if (query.search) {
      const pattern = `%${query.search.replace(/[\\%_]/g, '\\$&')}%`;
      organizations.where('(organization.id ILIKE :pattern OR organization.name ILIKE :pattern)', { pattern });
    }
    return readPage(query, byAge(organizations, 'desc'), present);
  }

  async delete(id: string): Promise<void> {
    await this.outbox.change(id, async ({ transaction, remove, announce }) => {
      for (const endpoint of await transaction.findBy(EndpointEntity, { organizationId: id })) await remove(endpoint);
      // Its keys and portal links go with it.
      await transaction.delete(OrganizationEntity, { id });
      await this.answers.eraseAnswers(transaction, id);
      const at = await eraseEvents(transaction, id, this.settings.retentionMs);
      await announce({ kind: 'organization_deleted', organizationId: id, at });
      await this.idempotency.keep(transaction, undefined);
    });
    await this.keyring.recheck();
  }
}

function present({ id, name, ownerEmails, createdAt, updatedAt }: OrganizationEntity): Organization {
  return { id, name, owner_emails: ownerEmails, created_at: writeTime(createdAt), updated_at: writeTime(updatedAt) };
}
