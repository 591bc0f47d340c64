import type { EntityManager } from 'typeorm';
import { ApiError } from '../api/api-error.ts';
import { OrganizationEntity } from './organization.entity.ts';

/** With `lock`, changes to the organization and its endpoints take turns until the transaction ends. */
export async function findOrganization(db: EntityManager, id: string, lock?: 'lock'): Promise<OrganizationEntity> {
  const found = await db.findOne(OrganizationEntity, { where: { id }, lock: lock && { mode: 'pessimistic_write' } });
  if (!found) throw new ApiError('NotFound', `There is no organization ${id}. PUT /v1/organizations/${id} creates it.`);
  return found;
}
