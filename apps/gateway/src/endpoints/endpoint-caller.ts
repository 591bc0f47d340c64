import { newId, topics } from '@godwit/contracts';
import { Egress, type SendResult } from '@godwit/egress';
import { Cluster, FactWriter } from '@godwit/kafka';
import { SETTINGS, type Settings } from '@godwit/runtime';
import { Inject, Injectable, type OnApplicationShutdown } from '@nestjs/common';
import { DataSource } from 'typeorm';
import { ApiError } from '../api/api-error.ts';
import type { AnswerTo } from '../api/operation.ts';
import { eventBody } from '../publishing/event-body.ts';
import { masked } from './custom-headers.ts';
import { EndpointVault } from './endpoint-vault.ts';
import type { EndpointEntity } from './endpoint.entity.ts';
import type { testWebhook } from './endpoint.operations.ts';

const TEST_TIMEOUT_MS = 10_000;
/** Tests bypass the lanes, so they need bounds of their own. */
const MOST_TESTS = 500;
const MOST_TESTS_OF_ORGANIZATION = 10;
const NO_DATA = Buffer.from('{}');

/** What the gateway itself does with an endpoint's URL: judge it, and send it a test. */
@Injectable()
export class EndpointCaller implements OnApplicationShutdown {
  private readonly egress: Egress;
  private readonly writer;
  private readonly testing = new Set<EndpointEntity>();

  constructor(
    @Inject(SETTINGS) settings: Settings,
    cluster: Cluster,
    private readonly dataSource: DataSource,
    private readonly vault: EndpointVault,
  ) {
    this.egress = new Egress({ allowNetworks: settings.allowNetworks });
    this.writer = new FactWriter(cluster, topics.attempts, { timeoutMs: 4000 });
  }

  async checkUrl(url: string): Promise<void> {
    const refusal = await this.egress.refusal(url);
    if (refusal) throw ApiError.invalid('url', refusal);
  }

  async test(endpoint: EndpointEntity, eventType: string | undefined): AnswerTo<typeof testWebhook> {
    const { subscriptions, headerNames } = endpoint;
    const type = eventType ?? subscriptions.find((each) => !each.endsWith('*')) ?? 'webhook.test';
    const body = eventBody(type, Date.now(), NO_DATA);
    const { result, headers } = await this.send(endpoint, body);
    if (result.kind === 'unsent')
      throw new ApiError('ServiceUnavailable', 'Godwit could not send the test. Try again shortly.');
    if (result.kind === 'succeeded') await this.noteSuccess(endpoint);
    return {
      status: result.kind === 'succeeded' ? 'delivered' : 'failed',
      response_status_code: result.statusCode,
      response_duration_ms: result.durationMs,
      response_body: result.response,
      error: result.kind === 'failed' ? result.reason : undefined,
      request_headers: {
        ...headers,
        ...masked('authorization' in headers ? ['authorization', ...headerNames] : headerNames),
      },
      request_body: body.toString(),
    };
  }

  onApplicationShutdown(): Promise<void> {
    this.writer.close();
    return this.egress.close();
  }

  /** Clears `degraded` at once. The row stays locked until health has the fact, so what health says next comes later. */
  private noteSuccess({ organizationId, id: endpointId, version: endpointVersion }: EndpointEntity): Promise<void> {
    return this.dataSource.transaction(async (transaction) => {
      await transaction.query(
        `UPDATE gateway.endpoints SET degraded_version = NULL
         WHERE id = $1 AND reset_version <= $2 AND degraded_version IS NOT NULL`,
        [endpointId, endpointVersion],
      );
      await this.writer.append({ kind: 'test_succeeded', organizationId, endpointId, endpointVersion, at: Date.now() });
    });
  }

  private async send(
    endpoint: EndpointEntity,
    body: Buffer,
  ): Promise<{ result: SendResult; headers: Record<string, string> }> {
    const own = [...this.testing].filter(({ organizationId }) => organizationId === endpoint.organizationId);
    if (this.testing.size >= MOST_TESTS || own.length >= MOST_TESTS_OF_ORGANIZATION) {
      throw new ApiError('TooManyRequests', 'Too many tests are under way. Try again shortly.');
    }
    const request = this.vault.open(endpoint).request(newId('whe'), body, Date.now(), TEST_TIMEOUT_MS);
    const headers: Record<string, string> = {};
    this.testing.add(endpoint);
    const result = await this.egress.send({
      ...request,
      headers: [...(request.headers ?? []), 'webhook-test', 'true'],
      onHeader: (name, value) => (headers[name] = value),
    });
    this.testing.delete(endpoint);
    return { result, headers };
  }
}
