import { Cluster, inboxTopic, type Consumer, type PartitionOwner, type Position } from '@godwit/kafka';
import { describeError, log, Loop, within } from '@godwit/runtime';
import { Injectable } from '@nestjs/common';

export const INBOX_GROUP = 'inbox';

const COMMIT_INTERVAL_MS = 500;
const LAST_COMMIT_PATIENCE_MS = 2000;

interface Progress {
  next: number;
  committed: number | undefined;
}

/** How far the inbox is read. It is kept in Kafka, which forgets it when the topic is deleted. */
@Injectable()
export class InboxPositions implements PartitionOwner {
  private readonly owned = new Map<number, Progress>();
  private consumer: Consumer | undefined;
  private committing: Loop | undefined;

  constructor(private readonly cluster: Cluster) {}

  attach(consumer: Consumer): void {
    this.consumer = consumer;
    this.committing = new Loop('Committing the progress of the inbox', async () => {
      await this.commit();
      return COMMIT_INTERVAL_MS;
    });
  }

  async assign(partitions: number[]): Promise<Position[]> {
    const [commits, ranges] = await Promise.all([this.commits(), this.cluster.ranges(inboxTopic)]);
    return partitions.map((partition) => {
      const committed = commits.get(partition);
      const offset = Math.max(committed ?? 0, ranges[partition]?.start ?? 0);
      this.owned.set(partition, { next: committed ?? offset, committed });
      return { topic: inboxTopic, partition, offset };
    });
  }

  revoke(partitions: number[]): void {
    for (const partition of partitions) this.owned.delete(partition);
  }

  /** Before the first records are handled: a deletion of the topic shows only as a commit that has gone. */
  async anchor(partition: number): Promise<void> {
    if (this.owned.get(partition)?.committed === undefined) await this.commit();
  }

  passed(partition: number, next: number): void {
    const progress = this.owned.get(partition);
    if (progress) progress.next = next;
  }

  async drain(): Promise<void> {
    const last = async () => {
      await this.committing?.stop();
      await this.commit();
    };
    await within(LAST_COMMIT_PATIENCE_MS, last()).catch((error: unknown) => {
      log.warn({ error: describeError(error) }, 'The last records of the inbox will be read again');
    });
  }

  private async commits(): Promise<Map<number, number>> {
    const commits = await this.cluster.commits(INBOX_GROUP, inboxTopic);
    return new Map(commits.map(({ partition, offset }) => [partition, offset]));
  }

  private async commit(): Promise<void> {
    const { consumer } = this;
    const isDue = ([, { next, committed }]: [number, Progress]) => next !== committed;
    if (!consumer?.inTouch || ![...this.owned].some(isDue)) return;

    const stored = await this.commits();
    // The topic was deleted and made again between two fetches, so the consumer's place in it means nothing.
    if ([...this.owned].some(([partition, { committed }]) => committed !== undefined && !stored.has(partition))) {
      this.owned.clear();
      return consumer.rejoin();
    }
    const due = [...this.owned]
      .filter(isDue)
      .map(([partition, progress]) => ({ partition, progress, offset: progress.next }));
    await consumer.commit(due.map(({ partition, offset }) => ({ topic: inboxTopic, partition, offset, metadata: '' })));
    for (const { progress, offset } of due) progress.committed = offset;
  }
}
