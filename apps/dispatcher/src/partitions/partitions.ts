import { topics, type Topic } from '@godwit/contracts';
import { Cluster, readToEnd, type Consumer, type PartitionOwner, type Position } from '@godwit/kafka';
import { describeError, log, Loop, within } from '@godwit/runtime';
import { Injectable } from '@nestjs/common';
import { EndpointDirectory } from '../endpoint-directory.ts';
import { Lanes } from '../lanes/lanes.ts';
import { Outcomes } from '../outcomes.ts';
import { Progress } from './progress.ts';

export const GROUP = 'dispatcher';

const COMMIT_INTERVAL_MS = 1000;
const FLUSH_PATIENCE_MS = 10_000;

interface Owned {
  topic: Topic;
  partition: number;
  progress: Progress;
}

/** Takes partitions over without repeating finished work, and commits how far each is done. */
@Injectable()
export class Partitions implements PartitionOwner {
  private owned: Owned[] = [];
  private consumer: Consumer | undefined;
  private lastCommit = '';
  private readonly committing = new Loop('Committing the progress of the dispatcher', async () => {
    if (this.consumer?.inTouch) await this.commit();
    return COMMIT_INTERVAL_MS;
  });

  constructor(
    private readonly cluster: Cluster,
    private readonly directory: EndpointDirectory,
    private readonly lanes: Lanes,
    private readonly outcomes: Outcomes,
  ) {}

  attach(consumer: Consumer): void {
    this.consumer = consumer;
    this.lanes.sendWhile(() => consumer.inTouch);
  }

  progressOf(topic: Topic, partition: number): Progress {
    const found = this.owned.find((each) => each.topic === topic && each.partition === partition);
    if (!found) throw new Error(`Partition ${partition} is not this dispatcher's.`);
    return found.progress;
  }

  async assign(partitions: number[], signal: AbortSignal): Promise<Position[]> {
    // After an outage of Kafka, the previous owner was this process, and still holds outcomes.
    await within(FLUSH_PATIENCE_MS, this.outcomes.flushed());
    const [events, deliveries] = await Promise.all([
      this.resume(topics.events, partitions),
      this.resume(topics.deliveries, partitions),
      this.directory.catchUp(partitions, signal),
    ]);
    const gained = [...events.values(), ...deliveries.values()];

    const from = new Map<number, number>();
    for (const { partition, progress } of gained) {
      from.set(partition, Math.min(from.get(partition) ?? Infinity, progress.start.attemptsOffset));
    }
    const ends = await readToEnd(this.cluster, topics.attempts, from, signal, (fact, partition) => {
      if ('sourceOffset' in fact)
        (fact.release === undefined ? events : deliveries).get(partition)?.progress.inherit(fact);
    });
    for (const partition of partitions) this.outcomes.noteEnd(partition, ends[partition] ?? 0);

    this.owned.push(...gained);
    return gained.map(({ topic, partition, progress }) => ({ topic, partition, offset: progress.start.offset }));
  }

  revoke(partitions: number[]): void {
    for (const { partition, progress } of this.owned) if (partitions.includes(partition)) progress.revoke();
    this.owned = this.owned.filter(({ partition }) => !partitions.includes(partition));
  }

  /** Work that has not begun stays unfinished, and the next owner reads it again. */
  async drain(): Promise<void> {
    await this.lanes.drain();
    await this.committing.stop();
    try {
      await within(FLUSH_PATIENCE_MS, this.outcomes.flushed());
      // A commit that fails repeats nothing: the next owner finds the outcomes.
      await this.commit().catch(() => undefined);
    } catch (error) {
      log.warn({ error: describeError(error) }, 'Some outcomes were not stored; their requests will be sent again');
    }
  }

  private async resume(topic: Topic, partitions: number[]): Promise<Map<number, Owned>> {
    const commits = await this.cluster.commits(GROUP, topic);
    return new Map(
      partitions.map((partition) => {
        const commit = commits.find((each) => each.partition === partition);
        const start = { offset: commit?.offset ?? 0, attemptsOffset: Number(commit?.metadata) || 0 };
        const progress = new Progress(start, () => this.consumer?.evicted ?? false);
        return [partition, { topic, partition, progress }];
      }),
    );
  }

  private async commit(): Promise<void> {
    const commits = this.owned.map(({ topic, partition, progress }) => {
      const { offset, attemptsOffset } = progress.checkpoint(this.outcomes.endOf(partition));
      return { topic, partition, offset, metadata: String(attemptsOffset) };
    });
    const summary = commits.map(({ partition, offset, metadata }) => `${partition}:${offset}:${metadata}`).join();
    if (summary === this.lastCommit) return;
    await this.consumer?.commit(commits);
    this.lastCommit = summary;
  }
}
