import { topics } from '@godwit/contracts';
import { Cluster, FactWriter } from '@godwit/kafka';
import { sleep } from '@godwit/runtime';
import { Injectable, type OnApplicationShutdown } from '@nestjs/common';
import { DataSource } from 'typeorm';
import { ApiError } from '../api/api-error.ts';
import { findEndpoint } from '../endpoints/find-endpoint.ts';
import { EventLogService } from '../events/event-log.service.ts';
import { Idempotency } from '../idempotency/idempotency.ts';

/** An event that was published a moment ago may not be in the log yet. */
const LEDGER_PATIENCE_MS = 2000;
const LEDGER_POLL_MS = 100;

/** Rule P11. One redelivery needs no selection, quota or progress, so it goes straight to the scheduler. */
@Injectable()
export class Resender implements OnApplicationShutdown {
  private readonly writer;

  constructor(
    cluster: Cluster,
    private readonly dataSource: DataSource,
    private readonly log: EventLogService,
    private readonly idempotency: Idempotency,
  ) {
    this.writer = new FactWriter(cluster, topics.replays, { timeoutMs: 4000 });
  }

  async resend(organizationId: string, endpointId: string, eventId: string): Promise<void> {
    const { paused } = await findEndpoint(this.dataSource.manager, organizationId, endpointId);
    if (paused) throw new ApiError('WebhookPaused', 'The endpoint is paused. Set its status to active first.');
    const { eventType, body } = await this.findPayload(organizationId, eventId);
    await this.writer.append({
      kind: 'redelivery_requested',
      organizationId,
      endpointId,
      eventId,
      eventType,
      replayId: this.idempotency.id('whr'),
      resend: true,
      at: Date.now(),
      body: Buffer.from(body),
    });
  }

  onApplicationShutdown(): void {
    this.writer.close();
  }

  private async findPayload(organizationId: string, eventId: string): Promise<{ eventType: string; body: string }> {
    const deadline = Date.now() + LEDGER_PATIENCE_MS;
    for (;;) {
      const isLastTry = Date.now() >= deadline;
      const payload = await this.log.find(organizationId, eventId);
      if (payload) return payload;
      if (isLastTry) throw new ApiError('NotFound', 'There is no event with this id, or it has expired.', 'event_id');
      await sleep(LEDGER_POLL_MS);
    }
  }
}
