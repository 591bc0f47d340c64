import { PASSWORD_MASK, withPassword } from '@godwit/egress';
import { select } from '@godwit/postgres';
import { Injectable } from '@nestjs/common';
import { DataSource } from 'typeorm';
import { ApiError } from '../api/api-error.ts';
import { EndpointVault } from './endpoint-vault.ts';
import { EndpointEntity } from './endpoint.entity.ts';
import { EndpointOutbox } from './endpoint.outbox.ts';

/** Encrypts stored endpoints with the present key, in the table and in Kafka. */
@Injectable()
export class Resealer {
  constructor(
    private readonly dataSource: DataSource,
    private readonly vault: EndpointVault,
    private readonly outbox: EndpointOutbox,
  ) {}

  async reseal(organizationId: string): Promise<void> {
    try {
      await this.outbox.change(organizationId, async ({ transaction, save }) => {
        for (const endpoint of await transaction.findBy(EndpointEntity, { organizationId })) {
          this.vault.reseal(endpoint);
          endpoint.version++;
          await save(endpoint);
        }
      });
    } catch (error) {
      const deletedMeanwhile = error instanceof ApiError && error.name === 'NotFound';
      if (!deletedMeanwhile) throw error;
    }
  }

  /** 0.1.0 left them in the URL. A migration cannot do this, as it has neither the key nor Kafka. */
  async sealClearPasswords(): Promise<void> {
    const rows = await select<{ organizationId: string; url: string }>(
      this.dataSource.manager,
      `SELECT organization_id AS "organizationId", url FROM gateway.endpoints WHERE url LIKE '%@%'`,
    );
    const clear = rows.filter(({ url }) => withPassword(url, PASSWORD_MASK) !== url);
    for (const id of new Set(clear.map(({ organizationId }) => organizationId))) await this.reseal(id);
  }
}
