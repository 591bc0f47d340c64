import { Cluster, Consumes, inboxTopic, inParts, RawWriter, rejectedTopic } from '@godwit/kafka';
import type { ForeignBatch, OutgoingRecord, RawRecord } from '@godwit/kafka';
import { Controller, type OnApplicationShutdown } from '@nestjs/common';
import { Ctx, Payload } from '@nestjs/microservices';
import { ApiError } from '../api/api-error.ts';
import { conflictError } from '../publishing/claims.ts';
import type { NewEvent } from '../publishing/event-reader.ts';
import { MAX_EVENT_BYTES } from '../publishing/event.operations.ts';
import { Publisher } from '../publishing/publisher.ts';
import { inboxEvent } from './inbox-event.ts';
import { InboxPositions } from './inbox-positions.ts';

/** Small enough that calls to the API get their turn in between. */
const PART = { count: 2000, bytes: 4 * 1024 * 1024 };
const KEPT_KEY_BYTES = 64 * 1024;
const LONGEST_REASON = 1000;

/** Publishes the records of the inbox, and copies those that the API would refuse to the topic of rejected ones. */
@Controller()
export class InboxConsumer implements OnApplicationShutdown {
  private readonly rejected: RawWriter;

  constructor(
    private readonly cluster: Cluster,
    private readonly publisher: Publisher,
    private readonly positions: InboxPositions,
  ) {
    this.rejected = new RawWriter(cluster.settings, rejectedTopic);
  }

  /** After a failure or a crash the batch comes again, and the claims on its ids keep each event single. */
  @Consumes(inboxTopic)
  async take(@Payload() { partition, raw, nextOffset }: ForeignBatch, @Ctx() signal: AbortSignal): Promise<void> {
    await this.positions.anchor(partition);
    for (const records of inParts(raw, ({ value }) => value?.length ?? 0, PART)) {
      signal.throwIfAborted();
      await this.publish(partition, records);
    }
    this.positions.passed(partition, nextOffset);
  }

  onApplicationShutdown(): void {
    this.rejected.close();
  }

  private async publish(partition: number, records: RawRecord[]): Promise<void> {
    const read = records.map((record) => ({ record, event: inboxEvent(record, partition) }));
    const conflicting = await this.publisher.publishEach(
      read.flatMap(({ event }): NewEvent | [] => (event instanceof ApiError ? [] : event)),
    );
    const rejections = read.flatMap(({ record, event }) => {
      if (event instanceof ApiError) return this.rejection(partition, record, event);
      return conflicting.has(event) ? this.rejection(partition, record, conflictError(event)) : [];
    });
    await this.rejected.write(partition % this.cluster.partitions, rejections);
  }

  /** Cut to a size that Kafka always takes, since the inbox may allow larger records than Godwit's own topics. */
  private rejection(partition: number, { offset, key, value }: RawRecord, error: ApiError): OutgoingRecord {
    return {
      key: key?.subarray(0, KEPT_KEY_BYTES),
      value: value?.subarray(0, MAX_EVENT_BYTES) ?? null,
      headers: {
        source: `${this.cluster.nameOf(inboxTopic)}/${partition}/${offset}`,
        error: error.name,
        reason: error.message.slice(0, LONGEST_REASON),
      },
    };
  }
}
