import { newId } from '@godwit/contracts';
import { Egress, newSecret } from '@godwit/egress';
import { SecretBox, SETTINGS, type Settings } from '@godwit/runtime';
import { Inject, Injectable, type OnApplicationShutdown, type OnModuleInit } from '@nestjs/common';
import { DataSource, type SelectQueryBuilder } from 'typeorm';
import { ApiError } from '../api/api-error.ts';
import { byAge, fetchSortedBy } from '../api/entity-listing.ts';
import type { AnswerTo, CallOf } from '../api/operation.ts';
import { readPage, type Listing, type Order } from '../api/pages.ts';
import { writeTime } from '../api/time.ts';
import { findOrganization } from '../organizations/find-organization.ts';
import { EndpointEntity } from './endpoint.entity.ts';
import {
  endpointUrl,
  type createWebhook,
  type Endpoint,
  type listWebhooks,
  type updateWebhook,
} from './endpoint.operations.ts';
import { EndpointOutbox } from './endpoint.outbox.ts';
import { findEndpoint } from './find-endpoint.ts';

const MOST_ENDPOINTS = 100;

@Injectable()
export class EndpointsService implements OnModuleInit, OnApplicationShutdown {
  private readonly egress: Egress;

  constructor(
    @Inject(SETTINGS) settings: Settings,
    private readonly dataSource: DataSource,
    private readonly outbox: EndpointOutbox,
    private readonly secretBox: SecretBox,
  ) {
    this.egress = new Egress({ allowNetworks: settings.allowNetworks });
  }

  /** A wrong encryption key stops the start, before anything is sealed with it. */
  async onModuleInit(): Promise<void> {
    const [endpoint] = await this.dataSource.manager.find(EndpointEntity, { take: 1 });
    if (endpoint) for (const { sealed } of endpoint.secrets) this.secretBox.open(sealed, endpoint.id);
  }

  async create(organizationId: string, body: CallOf<typeof createWebhook>['body']): AnswerTo<typeof createWebhook> {
    await this.checkUrl(body.url);
    return this.outbox.change(organizationId, async ({ transaction, save, eventsEnd }) => {
      if ((await transaction.countBy(EndpointEntity, { organizationId })) >= MOST_ENDPOINTS) {
        throw new ApiError('WebhookLimitReached', `An organization can have at most ${MOST_ENDPOINTS} endpoints.`);
      }
      const [id, secret, now] = [newId('whk'), body.secret ?? newSecret(), new Date()];
      const endpoint = transaction.create(EndpointEntity, {
        id,
        organizationId,
        version: 1,
        url: body.url,
        description: body.description ?? '',
        subscriptions: [...new Set(body.events)],
        rateLimit: body.rate_limit ?? null,
        secrets: [{ sealed: this.secretBox.seal(secret, id), expiresAt: null }],
        firstEventOffset: eventsEnd,
        createdAt: now,
        updatedAt: now,
      });
      await save(endpoint);
      return { ...present(endpoint), secret };
    });
  }

  async list(organizationId: string, query: CallOf<typeof listWebhooks>['query']): AnswerTo<typeof listWebhooks> {
    await findOrganization(this.dataSource.manager, organizationId);
    const { sort, order, url } = query;
    const endpoints = this.dataSource
      .createQueryBuilder(EndpointEntity, 'endpoint')
      .where(url === undefined ? { organizationId } : { organizationId, url });
    const page = await (sort === 'url'
      ? readPage(query, byUrl(endpoints, order), present)
      : readPage(query, byAge(endpoints, order), present));
    return query.include_total ? { ...page, total: await endpoints.getCount() } : page;
  }

  async get(organizationId: string, id: string): Promise<Endpoint> {
    return present(await findEndpoint(this.dataSource.manager, organizationId, id));
  }

  async update(organizationId: string, id: string, body: CallOf<typeof updateWebhook>['body']): Promise<Endpoint> {
    if (body.url !== undefined) await this.checkUrl(body.url);
    return this.outbox.change(organizationId, async ({ transaction, save }) => {
      const endpoint = await findEndpoint(transaction, organizationId, id);
      if (body.url !== undefined) endpoint.url = body.url;
      if (body.events !== undefined) endpoint.subscriptions = [...new Set(body.events)];
      if (body.description !== undefined) endpoint.description = body.description ?? '';
      if (body.rate_limit !== undefined) endpoint.rateLimit = body.rate_limit;
      endpoint.version++;
      endpoint.updatedAt = new Date();
      await save(endpoint);
      return present(endpoint);
    });
  }

  delete(organizationId: string, id: string): Promise<void> {
    return this.outbox.change(organizationId, async ({ transaction, remove }) => {
      await remove(await findEndpoint(transaction, organizationId, id));
    });
  }

  onApplicationShutdown(): Promise<void> {
    return this.egress.close();
  }

  private async checkUrl(url: string): Promise<void> {
    const refusal = await this.egress.refusal(url);
    if (refusal) throw ApiError.invalid('url', refusal);
  }
}

function byUrl(endpoints: SelectQueryBuilder<EndpointEntity>, order: Order): Listing<EndpointEntity, string> {
  return {
    name: 'endpoint by url',
    order,
    value: endpointUrl,
    placeOf: ({ url, id }) => [url, id],
    fetch: fetchSortedBy(endpoints, 'url', String),
  };
}

function present(endpoint: EndpointEntity): Endpoint {
  return {
    id: endpoint.id,
    url: endpoint.url,
    description: endpoint.description || undefined,
    events: endpoint.subscriptions,
    status: 'active',
    filter: null,
    rate_limit: endpoint.rateLimit ?? undefined,
    created_at: writeTime(endpoint.createdAt),
    updated_at: writeTime(endpoint.updatedAt),
  };
}
