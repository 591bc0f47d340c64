import type { EndpointPaused, EndpointReset } from '@godwit/contracts';
import type { EndpointEntity } from './endpoint.entity.ts';

/* Each changes an endpoint whose version was just raised, and answers what health has to know about it. */

export type HealthInput = EndpointReset | EndpointPaused;

export function pause(endpoint: EndpointEntity, eventsEnd: number, automatic: boolean): HealthInput[] {
  if (endpoint.paused) return [];
  endpoint.paused = true;
  endpoint.lastPause = { from: eventsEnd, to: null };
  return [{ kind: 'endpoint_paused', ...factAbout(endpoint), automatic }];
}

export function resume(endpoint: EndpointEntity, eventsEnd: number): HealthInput[] {
  if (!endpoint.paused) return [];
  endpoint.paused = false;
  endpoint.lastPause &&= { ...endpoint.lastPause, to: eventsEnd };
  return [reset(endpoint, 'resumed')];
}

export function reset(endpoint: EndpointEntity, cause: EndpointReset['cause']): EndpointReset {
  endpoint.resetVersion = endpoint.version;
  return { kind: 'endpoint_reset', ...factAbout(endpoint), cause };
}

function factAbout({ organizationId, id, version, updatedAt }: EndpointEntity) {
  return { organizationId, endpointId: id, endpointVersion: version, at: updatedAt.getTime() };
}
