import { answerOf, api, byId } from '../api/client.ts';
import type { EndpointScope } from './endpoint-scope.ts';

export function sendTest({ org, endpoint }: EndpointScope, eventType?: string) {
  return answerOf(api(org).POST('/v1/webhooks/{id}/test', { ...byId(endpoint.id), body: { event_type: eventType } }));
}

export function setStatus({ org, endpoint }: EndpointScope, status: 'active' | 'paused') {
  return answerOf(api(org).PATCH('/v1/webhooks/{id}', { ...byId(endpoint.id), body: { status } }));
}

export function requestReplay(
  { org, endpoint }: EndpointScope,
  body: { since?: string; until?: string; include_missed: boolean },
) {
  return answerOf(api(org).POST('/v1/webhooks/{id}/replay', { ...byId(endpoint.id), body }));
}
