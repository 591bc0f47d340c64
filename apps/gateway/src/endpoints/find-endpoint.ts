import { idPattern } from '@godwit/contracts';
import type { EntityManager } from 'typeorm';
import { ApiError } from '../api/api-error.ts';
import { EndpointEntity } from './endpoint.entity.ts';

const ENDPOINT_ID = idPattern('whk');

/** Another organization's endpoint is as absent as one that never was. */
export async function findEndpoint(db: EntityManager, organizationId: string, id: string): Promise<EndpointEntity> {
  const found = ENDPOINT_ID.test(id) ? await db.findOneBy(EndpointEntity, { organizationId, id }) : null;
  if (!found) throw new ApiError('NotFound', `The organization ${organizationId} has no endpoint with this id.`, 'id');
  return found;
}

export async function endpointIdsOf(db: EntityManager, organizationId: string): Promise<string[]> {
  return (await db.find(EndpointEntity, { select: { id: true }, where: { organizationId } })).map(({ id }) => id);
}
