import { randomUUID } from 'node:crypto';
import { eventually } from './eventually.ts';

export interface ApiAnswer {
  status: number;
  headers: Headers;
  text: string;
  body: Record<string, unknown>;
}

interface Page {
  data: Record<string, unknown>[];
  next_cursor: string | null;
}

/** The REST API in the product's words. Its verbs throw on a refusal; `call` answers it. */
export class ApiClient {
  constructor(
    readonly url: string,
    private readonly headers: Record<string, string>,
  ) {}

  /** A string or a buffer is sent as it is. */
  async call(method: string, path: string, body?: unknown, headers: Record<string, string> = {}): Promise<ApiAnswer> {
    const response = await fetch(this.url + path, {
      method,
      headers: { ...this.headers, ...headers },
      body: typeof body === 'string' || Buffer.isBuffer(body) ? body : JSON.stringify(body),
    });
    const text = await response.text();
    return {
      status: response.status,
      headers: response.headers,
      text,
      body: JSON.parse(text || '{}') as ApiAnswer['body'],
    };
  }

  async must(method: string, path: string, body?: unknown): Promise<ApiAnswer['body']> {
    const answer = await this.call(method, path, body);
    if (answer.status >= 300) throw new Error(`${method} ${path} answered ${answer.status}: ${answer.text}`);
    return answer.body;
  }

  /** Every item of a list, over all its pages. */
  async all(path: string, query: Record<string, string> = {}): Promise<Page['data']> {
    const items = [];
    const search = new URLSearchParams({ limit: '100', ...query });
    for (;;) {
      const page = (await this.must('GET', `${path}?${search.toString()}`)) as unknown as Page;
      items.push(...page.data);
      if (page.next_cursor === null) return items;
      search.set('starting_after', page.next_cursor);
    }
  }

  async newOrganization(fields: object = {}, id = `org-${randomUUID()}`): Promise<OrganizationClient> {
    await this.must('PUT', `/v1/organizations/${id}`, { name: 'Test organization', ...fields });
    return new OrganizationClient(id, this.url, this.headers);
  }
}

/** The admin key, acting for one organization. */
export class OrganizationClient extends ApiClient {
  constructor(
    readonly id: string,
    url: string,
    headers: Record<string, string>,
  ) {
    super(url, { ...headers, 'x-organization-id': id });
  }

  async addEndpoint(url: string, fields: object = {}): Promise<{ id: string; secret: string }> {
    return (await this.must('POST', '/v1/webhooks', { url, events: ['*'], ...fields })) as {
      id: string;
      secret: string;
    };
  }

  /** Answers the event's id. */
  async publish(fields: object = {}): Promise<string> {
    return (await this.must('POST', '/v1/events', this.event(fields))).id as string;
  }

  async publishMany(count: number, fields: object = {}): Promise<string[]> {
    const ids = [];
    while (ids.length < count) {
      const events: object[] = Array.from({ length: Math.min(count - ids.length, 1000) }, () => this.event(fields));
      ids.push(...((await this.must('POST', '/v1/events/batch', { events })).ids as string[]));
    }
    return ids;
  }

  event(fields: object = {}): object {
    return { organization_id: this.id, type: 'thing.happened', data: {}, ...fields };
  }

  /** Waits until none is queued or running. Newest first. */
  finishedReplays(endpoint: { id: string }): Promise<Page['data']> {
    return eventually(async () => {
      const replays = await this.all(`/v1/webhooks/${endpoint.id}/replays`);
      const unfinished = replays.find((replay) => replay.finished_at === null);
      if (unfinished) throw new Error(`A replay has not finished: ${JSON.stringify(unfinished)}`);
      return replays;
    }, 60_000);
  }

  attempts(endpoint: { id: string }, query: Record<string, string> = {}): Promise<Page['data']> {
    return this.all(`/v1/webhooks/${endpoint.id}/attempts`, query);
  }
}
