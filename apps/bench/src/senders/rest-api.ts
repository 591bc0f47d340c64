import { request } from 'undici';
import { EVENT_TYPE } from '../load/payloads.ts';
import { LOOPBACK } from '../loopback.ts';
import type { BenchEvent, RunningSender } from './sender.ts';

const ANSWER_WITHIN_MS = 30_000;

interface AttemptPage {
  data: { event_id: string; status: string }[];
  next_cursor: string | null;
}

/** Godwit's public REST API, of which the relay offers a part. */
export class RestApi {
  private readonly organizationOf = new Map<string, string>();
  private readonly organizationsMade = new Map<string, Promise<unknown>>();

  constructor(
    private readonly port: number,
    private readonly key: string,
    private readonly signal: AbortSignal,
  ) {}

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

  readonly publishRequest: RunningSender['publishRequest'] = (events) => {
    const list = events.map(eventJson).join(',');
    const [path, body] = events.length === 1 ? ['/v1/events', list] : ['/v1/events/batch', `{"events":[${list}]}`];
    return (
      `POST ${path} HTTP/1.1\r\nhost: ${LOOPBACK}:${this.port}\r\nauthorization: Bearer ${this.key}\r\n` +
      `content-type: application/json\r\ncontent-length: ${body.length}\r\n\r\n${body}`
    );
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

  async json<Answer>(method: string, path: string, body?: object, organization?: string): Promise<Answer> {
    return JSON.parse(await this.call(method, path, body, organization)) as Answer;
  }

  async call(method: string, path: string, body?: object, organization?: string): Promise<string> {
    const answer = await request(`http://${LOOPBACK}:${this.port}${path}`, {
      method,
      headers: {
        authorization: `Bearer ${this.key}`,
        'x-organization-id': organization,
        'content-type': body && 'application/json',
      },
      body: body && JSON.stringify(body),
      signal: AbortSignal.any([this.signal]),
      headersTimeout: ANSWER_WITHIN_MS,
      bodyTimeout: ANSWER_WITHIN_MS,
    });
    const text = await answer.body.text();
    if (answer.statusCode >= 300) throw new Error(`${method} ${path} was answered with ${answer.statusCode}: ${text}`);
    return text;
  }
}

export function eventJson({ organization, data }: BenchEvent): string {
  return `{"organization_id":"${organizationId(organization)}","type":"${EVENT_TYPE}","data":${data}}`;
}

export function organizationId(organization: number): string {
  return `organization-${organization}`;
}
