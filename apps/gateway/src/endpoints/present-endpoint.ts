import { writeTime } from '../api/time.ts';
import { masked } from './custom-headers.ts';
import type { EndpointEntity } from './endpoint.entity.ts';
import type { Endpoint } from './endpoint.operations.ts';

export function presentEndpoint(endpoint: EndpointEntity): Endpoint {
  return {
    id: endpoint.id,
    url: endpoint.url,
    description: endpoint.description || undefined,
    events: endpoint.subscriptions,
    status: statusOf(endpoint),
    filter: null,
    rate_limit: endpoint.rateLimit ?? undefined,
    headers: endpoint.headerNames.length > 0 ? masked(endpoint.headerNames) : undefined,
    secret_hint: endpoint.secretHint,
    created_at: writeTime(endpoint.createdAt),
    updated_at: writeTime(endpoint.updatedAt),
  };
}

export function statusOf({ paused, degradedVersion, resetVersion }: EndpointEntity): Endpoint['status'] {
  if (paused) return 'paused';
  return degradedVersion !== null && degradedVersion >= resetVersion ? 'degraded' : 'active';
}
