import { randomUUID } from 'node:crypto';
import { EVENT_TYPE } from '../load/payloads.ts';
import type { Scenario } from '../scenarios.ts';
import { JsonApi } from './json-api.ts';
import type { BenchEvent, RunningSender } from './sender.ts';

interface AttemptPage {
  data: { event_id: string; status: string }[];
  next_cursor: string | null;
}

/** Godwit's public REST API, of which the relay offers a part. */
export class RestApi extends JsonApi {
  private readonly organizationOf = new Map<string, string>();
  private readonly organizationsMade = new Map<string, Promise<unknown>>();

  readonly isReady = (): Promise<boolean> =>
    this.call('GET', '/readyz').then(
      () => true,
      () => false,
    );

  readonly addEndpoint: RunningSender['addEndpoint'] = async (organization, url) => {
    const id = organizationId(organization);
    if (!this.organizationsMade.has(id)) {
      this.organizationsMade.set(id, this.call('PUT', `/v1/organizations/${id}`, { name: id, owner_emails: [] }));
    }
    await this.organizationsMade.get(id);
    const fields = { url, events: [EVENT_TYPE] };
    const endpoint = await this.json<{ id: string; secret: string }>('POST', '/v1/webhooks', fields, id);
    this.organizationOf.set(endpoint.id, id);
    return endpoint;
  };

  readonly publishRequest = (events: BenchEvent[], dedupedBy?: Scenario['dedupedBy']): string => {
    if (events.length > 1) return this.rawPost('/v1/events/batch', `{"events":[${events.map(eventJson).join(',')}]}`);
    const [event] = events as [BenchEvent];
    const json = eventJson(event);
    if (!dedupedBy) return this.rawPost('/v1/events', json);
    // Random, as applications make them: ascending ones would be kinder to an index.
    if (dedupedBy === 'id') return this.rawPost('/v1/events', `{"id":"${randomUUID()}",${json.slice(1)}`);
    return this.rawPost('/v1/events', json, `idempotency-key: ${randomUUID()}\r\n`);
  };

  readonly loggedEventIds = async (endpointId: string): Promise<Set<string>> => {
    const ids = new Set<string>();
    const query = new URLSearchParams({ limit: '100' });
    for (;;) {
      const path = `/v1/webhooks/${endpointId}/attempts?${query.toString()}`;
      const page = await this.json<AttemptPage>('GET', path, undefined, this.organizationOf.get(endpointId));
      for (const attempt of page.data) if (attempt.status === 'delivered') ids.add(attempt.event_id);
      if (page.next_cursor === null) return ids;
      query.set('starting_after', page.next_cursor);
    }
  };
}

export function eventJson({ organization, data }: BenchEvent): string {
  return `{"organization_id":"${organizationId(organization)}","type":"${EVENT_TYPE}","data":${data}}`;
}

export function organizationId(organization: number): string {
  return `organization-${organization}`;
}
