import { Egress, type SendResult } from '@godwit/egress';
import { SETTINGS, type Settings } from '@godwit/runtime';
import { Inject, Injectable, type OnApplicationShutdown } from '@nestjs/common';
import { ApiError } from '../api/api-error.ts';
import type { AnswerTo } from '../api/operation.ts';
import { Idempotency } from '../idempotency/idempotency.ts';
import { eventBody } from '../publishing/event-body.ts';
import { masked } from './custom-headers.ts';
import { EndpointVault } from './endpoint-vault.ts';
import type { EndpointEntity } from './endpoint.entity.ts';
import type { testWebhook } from './endpoint.operations.ts';
import { EndpointOutbox } from './endpoint.outbox.ts';

const TEST_TIMEOUT_MS = 10_000;
/** Tests bypass the lanes, so they need bounds of their own. */
const MOST_TESTS = 500;
const MOST_TESTS_OF_ORGANIZATION = 10;
const NO_DATA = Buffer.from('{}');

/** What the gateway itself does with an endpoint's URL: judge it, and send it a test. */
@Injectable()
export class EndpointCaller implements OnApplicationShutdown {
  private readonly egress: Egress;
  private readonly testing = new Set<EndpointEntity>();

  constructor(
    @Inject(SETTINGS) settings: Settings,
    private readonly outbox: EndpointOutbox,
    private readonly idempotency: Idempotency,
    private readonly vault: EndpointVault,
  ) {
    this.egress = new Egress({ allowNetworks: settings.allowNetworks });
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
    const answer: Awaited<AnswerTo<typeof testWebhook>> = {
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
    return result.kind === 'succeeded' ? this.noteSuccess(endpoint, answer) : answer;
  }

  onApplicationShutdown(): Promise<void> {
    return this.egress.close();
  }

  /** Clears `degraded` at once. Health gets the fact after the commit, so what it says next comes later. */
  private noteSuccess<T>(
    { organizationId, id: endpointId, version: endpointVersion }: EndpointEntity,
    answer: T,
  ): Promise<T> {
    return this.outbox.write(async ({ transaction, announce }) => {
      await transaction.query(
        `UPDATE gateway.endpoints SET degraded_version = NULL
         WHERE id = $1 AND reset_version <= $2 AND degraded_version IS NOT NULL`,
        [endpointId, endpointVersion],
      );
      await announce({ kind: 'test_succeeded', organizationId, endpointId, endpointVersion, at: Date.now() });
      return this.idempotency.keep(transaction, answer);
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
    const request = this.vault.open(endpoint).request(this.idempotency.id('whe'), body, Date.now(), TEST_TIMEOUT_MS);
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
