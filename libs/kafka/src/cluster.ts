import { crc32 } from 'node:zlib';
import { topics, type Topic } from '@godwit/contracts';
import { describeError, sleep, StartupError, type Settings } from '@godwit/runtime';
import type { Admin, Kafka } from 'kafkajs';
import { Reconnecting } from './client.ts';
import { findTopics, setUpTopics, TooFewBrokersError, topicName } from './topic-setup.ts';

const SETUP_PATIENCE_MS = 20_000;

/** Kafka could not take or tell something in time. */
export class KafkaUnavailableError extends Error {}

export interface OffsetRange {
  /** The oldest record that retention has left. */
  start: number;
  /** The offset that the next record will get. */
  end: number;
}

export interface Commit {
  topic: Topic;
  partition: number;
  offset: number;
  metadata: string;
}

/** The install's topics, and what Kafka knows about them. */
export class Cluster {
  private constructor(
    readonly settings: Settings,
    readonly partitions: number,
    private readonly admin: Reconnecting<Admin>,
  ) {}

  /** Safe while other services do the same: whoever loses a race finds the topics made on its next try. */
  static open(settings: Settings): Promise<Cluster> {
    return Cluster.connect(settings, setUpTopics);
  }

  /** For a command beside the services, which may lack the settings that shaped the topics. */
  static visit(settings: Settings): Promise<Cluster> {
    return Cluster.connect(settings, findTopics);
  }

  private static async connect(settings: Settings, prepare: typeof setUpTopics): Promise<Cluster> {
    const admin = new Reconnecting(settings, newAdmin);
    const deadline = Date.now() + SETUP_PATIENCE_MS;
    for (;;) {
      try {
        return new Cluster(settings, await admin.use((connected) => prepare(connected, settings)), admin);
      } catch (error) {
        if (error instanceof StartupError) throw error;
        if (Date.now() > deadline && error instanceof TooFewBrokersError) throw new StartupError(error.message);
        if (Date.now() > deadline || /SASL.*(failed|not supported)|certificate/i.test(describeError(error))) {
          throw new StartupError(
            `Kafka cannot be used (${describeError(error)}): check GODWIT_KAFKA_BROKERS and its TLS and SASL settings.`,
          );
        }
        await sleep(100);
      }
    }
  }

  /** Part of the stored format: changing this would separate an organization from its records. */
  partitionOf(organizationId: string): number {
    return crc32(organizationId) % this.partitions;
  }

  nameOf(topic: Pick<Topic, 'name'>): string {
    return topicName(this.settings, topic);
  }

  groupId(group: string): string {
    return `${this.settings.kafkaPrefix}.${group}`;
  }

  /** By partition. */
  async ranges(topic: Pick<Topic, 'name'>): Promise<OffsetRange[]> {
    const offsets = await this.ask((admin) => admin.fetchTopicOffsets(this.nameOf(topic)));
    return offsets
      .sort((a, b) => a.partition - b.partition)
      .map(({ low, high }) => ({ start: Number(low), end: Number(high) }));
  }

  async endOffset(topic: Topic, partition: number): Promise<number> {
    const range = (await this.ranges(topic))[partition];
    if (!range) throw new KafkaUnavailableError(`Partition ${partition} of ${topic.name} has no leader.`);
    return range.end;
  }

  /** Whether all that the partition has ever held was written after `time`. */
  async beganAfter(topic: Topic, partition: number, time: number): Promise<boolean> {
    const firsts = await this.ask((admin) => admin.fetchTopicOffsetsByTimestamp(this.nameOf(topic), time));
    return firsts.some((first) => first.partition === partition && first.offset === '0');
  }

  /** Partitions that the group never committed are left out. */
  async commits(group: string, topic: Topic): Promise<Commit[]> {
    const found = await this.ask((admin) =>
      admin.fetchOffsets({ groupId: this.groupId(group), topics: [this.nameOf(topic)] }),
    );
    return found
      .flatMap(({ partitions }) => partitions)
      .map(({ partition, offset, metadata }) => ({
        topic,
        partition,
        offset: Number(offset),
        metadata: metadata ?? '',
      }))
      .filter(({ offset }) => offset >= 0);
  }

  /** A process that died stays a member until its session times out. */
  async hasMembers(group: string): Promise<boolean> {
    const { groups } = await this.ask((admin) => admin.describeGroups([this.groupId(group)]));
    return groups.some(({ members }) => members.length > 0);
  }

  async isReachable(): Promise<boolean> {
    return (await this.ranges(topics.events)).length === this.partitions;
  }

  onApplicationShutdown(): void {
    this.admin.close();
  }

  /** A connection that died while idle shows only when it is used, so a first failure gets a second try. */
  private ask<R>(question: (admin: Admin) => Promise<R>): Promise<R> {
    return this.admin
      .use(question)
      .catch(() => this.admin.use(question))
      .catch((error: unknown) => {
        throw new KafkaUnavailableError(describeError(error));
      });
  }
}

/** Until it has read metadata, a client of kafkajs knows no broker to ask for a group's coordinator. */
function newAdmin(kafka: Kafka): Admin {
  const admin = kafka.admin();
  const connect = async () => {
    await admin.connect();
    await admin.describeCluster();
  };
  return { ...admin, connect };
}
