import { newId } from '@godwit/contracts';
import { PASSWORD_MASK, targetOf, withPassword } from '@godwit/egress';
import { Injectable } from '@nestjs/common';
import { DataSource, type SelectQueryBuilder } from 'typeorm';
import { ApiError } from '../api/api-error.ts';
import { byAge, fetchSortedBy } from '../api/entity-listing.ts';
import { text } from '../api/fields.ts';
import type { AnswerTo, CallOf } from '../api/operation.ts';
import { readPage, type Listing, type Order } from '../api/pages.ts';
import { Catalog } from '../catalog/catalog.ts';
import { Idempotency } from '../idempotency/idempotency.ts';
import { findOrganization } from '../organizations/find-organization.ts';
import { EndpointCaller } from './endpoint-caller.ts';
import { pause, reset, resume, type HealthInput } from './endpoint-changes.ts';
import { EndpointVault } from './endpoint-vault.ts';
import { EndpointEntity } from './endpoint.entity.ts';
import {
  LONGEST_URL,
  type createWebhook,
  type Endpoint,
  type listWebhooks,
  type testWebhook,
  type updateWebhook,
} from './endpoint.operations.ts';
import { EndpointOutbox } from './endpoint.outbox.ts';
import { findEndpoint } from './find-endpoint.ts';
import { presentEndpoint } from './present-endpoint.ts';

const MOST_ENDPOINTS = 100;

type Fields = CallOf<typeof updateWebhook>['body'];
type Edit = (endpoint: EndpointEntity, eventsEnd: number) => HealthInput[];

@Injectable()
export class EndpointsService {
  constructor(
    private readonly dataSource: DataSource,
    private readonly outbox: EndpointOutbox,
    private readonly vault: EndpointVault,
    private readonly caller: EndpointCaller,
    private readonly catalog: Catalog,
    private readonly idempotency: Idempotency,
  ) {}

  async create(organizationId: string, body: CallOf<typeof createWebhook>['body']): AnswerTo<typeof createWebhook> {
    await this.catalog.checkSubscriptions(body.events);
    await this.caller.checkUrl(body.url);
    return this.outbox.change(organizationId, async ({ transaction, save, eventsEnd }) => {
      if ((await transaction.countBy(EndpointEntity, { organizationId })) >= MOST_ENDPOINTS) {
        throw new ApiError('WebhookLimitReached', `An organization can have at most ${MOST_ENDPOINTS} endpoints.`);
      }
      const now = new Date();
      const endpoint = transaction.create(EndpointEntity, {
        id: newId('whk'),
        organizationId,
        version: 1,
        url: '',
        secrets: [],
        paused: false,
        lastPause: null,
        resetVersion: 1,
        degradedVersion: null,
        firstEventOffset: eventsEnd,
        createdAt: now,
        updatedAt: now,
      });
      this.vault.setUrl(endpoint, body.url);
      this.fill(endpoint, { description: null, rate_limit: null, headers: null, ...body });
      const secret = this.vault.addSecret(endpoint, body.secret);
      await save(endpoint);
      return this.idempotency.keep(transaction, { ...presentEndpoint(endpoint), secret });
    });
  }

  async list(organizationId: string, query: CallOf<typeof listWebhooks>['query']): AnswerTo<typeof listWebhooks> {
    await findOrganization(this.dataSource.manager, organizationId);
    const { sort, order, url } = query;
    const endpoints = this.dataSource
      .createQueryBuilder(EndpointEntity, 'endpoint')
      .where(url === undefined ? { organizationId } : { organizationId, url: withPassword(url, PASSWORD_MASK) });
    const page = await (sort === 'url'
      ? readPage(query, byUrl(endpoints, order), presentEndpoint)
      : readPage(query, byAge(endpoints, order), presentEndpoint));
    return query.include_total ? { ...page, total: await endpoints.getCount() } : page;
  }

  async get(organizationId: string, id: string): Promise<Endpoint> {
    return presentEndpoint(await findEndpoint(this.dataSource.manager, organizationId, id));
  }

  async update(organizationId: string, id: string, body: Fields): Promise<Endpoint> {
    if (body.events !== undefined) await this.catalog.checkSubscriptions(body.events);
    if (body.url !== undefined) await this.caller.checkUrl(body.url);
    const change: Edit = (endpoint, eventsEnd) => {
      const facts: HealthInput[] = [];
      if (body.url !== undefined && this.vault.setUrl(endpoint, body.url)) facts.push(reset(endpoint, 'url_changed'));
      this.fill(endpoint, body);
      if (body.status === 'paused') facts.push(...pause(endpoint, eventsEnd, false));
      if (body.status === 'active') facts.push(...resume(endpoint, eventsEnd));
      return facts;
    };
    return this.edit(organizationId, id, change, presentEndpoint);
  }

  rotateSecret(organizationId: string, id: string): Promise<{ secret: string }> {
    let secret = '';
    const change: Edit = (endpoint) => {
      secret = this.vault.addSecret(endpoint);
      return [];
    };
    return this.edit(organizationId, id, change, () => ({ secret }));
  }

  async test(organizationId: string, id: string, eventType: string | undefined): AnswerTo<typeof testWebhook> {
    return this.caller.test(await findEndpoint(this.dataSource.manager, organizationId, id), eventType);
  }

  delete(organizationId: string, id: string): Promise<void> {
    return this.outbox.change(organizationId, async ({ transaction, remove }) => {
      await remove(await findEndpoint(transaction, organizationId, id));
      await this.idempotency.keep(transaction, undefined);
    });
  }

  /** Saves a new version of an endpoint. */
  edit<T>(organizationId: string, id: string, change: Edit, answerOf: (saved: EndpointEntity) => T): Promise<T> {
    return this.outbox.change(organizationId, async ({ transaction, save, announce, eventsEnd }) => {
      const endpoint = await findEndpoint(transaction, organizationId, id);
      endpoint.version++;
      endpoint.updatedAt = new Date();
      for (const fact of change(endpoint, eventsEnd)) await announce(fact);
      await save(endpoint);
      return this.idempotency.keep(transaction, answerOf(endpoint));
    });
  }

  private fill(endpoint: EndpointEntity, { events, description, rate_limit: rateLimit, headers }: Fields): void {
    if (events !== undefined) endpoint.subscriptions = [...new Set(events)];
    if (description !== undefined) endpoint.description = description ?? '';
    if (rateLimit !== undefined) endpoint.rateLimit = rateLimit;
    if (headers !== undefined) this.vault.setHeaders(endpoint, headers ?? {});
    if (
      targetOf(endpoint.url).authorization &&
      endpoint.headerNames.some((name) => name.toLowerCase() === 'authorization')
    ) {
      throw ApiError.invalid('headers', 'cannot hold Authorization while the URL holds a user name or password');
    }
  }
}

function byUrl(endpoints: SelectQueryBuilder<EndpointEntity>, order: Order): Listing<EndpointEntity, string> {
  return {
    name: 'endpoint by url',
    order,
    // A mask can be longer than the password that it hides.
    value: text(LONGEST_URL + PASSWORD_MASK.length),
    placeOf: ({ url, id }) => [url, id],
    fetch: fetchSortedBy(endpoints, 'url', String),
  };
}
