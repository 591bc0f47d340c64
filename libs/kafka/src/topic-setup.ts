import { inboxTopic, topics, type Topic } from '@godwit/contracts';
import { log, StartupError, type Settings } from '@godwit/runtime';
import kafkajs, { type Admin } from 'kafkajs';

const HOUR_MS = 3_600_000;
export const MAX_BATCH_BYTES = 2 * 1024 * 1024;

/** Where records that no consumer can read are set aside. */
export const parkedTopic = { name: 'parked', compacted: false };

/** The records of the inbox that were refused, each with the reason. */
export const rejectedTopic = { name: 'inbox.rejected', compacted: false };

export function topicName({ kafkaPrefix }: Settings, topic: Pick<Topic, 'name'>): string {
  return `${kafkaPrefix}.${topic.name}`;
}

/** Creates the missing topics and updates the settings of all. Answers their common number of partitions. */
export async function setUpTopics(admin: Admin, settings: Settings): Promise<number> {
  const wanted = [...Object.values(topics), parkedTopic, rejectedTopic].map((topic) => ({
    ...topic,
    name: topicName(settings, topic),
  }));
  const existing = new Set(await admin.listTopics());
  const inbox = { ...inboxTopic, name: topicName(settings, inboxTopic) };
  const missing = [...wanted, inbox].filter(({ name }) => !existing.has(name));
  const present = wanted.filter(({ name }) => existing.has(name));

  const [model] = present.length > 0 ? await layoutsOf(admin, present) : [];
  const partitions = model?.partitions ?? settings.partitions;
  const replicas = model?.replicas ?? (await replicasForNew(admin, settings));
  const configOf = (topic: Cleanup) => topicConfig(topic, replicas, settings.retentionMs);

  if (missing.length > 0) {
    await admin.createTopics({
      waitForLeaders: false,
      topics: missing.map((topic) => ({
        topic: topic.name,
        numPartitions: partitions,
        replicationFactor: replicas,
        configEntries: configOf(topic),
      })),
    });
  }
  if (present.length > 0) {
    // This call replaces all of a topic's settings, so it always gets the whole set.
    await admin.alterConfigs({
      validateOnly: false,
      resources: present.map((topic) => ({
        type: kafkajs.ConfigResourceTypes.TOPIC,
        name: topic.name,
        configEntries: configOf(topic),
      })),
    });
  }

  const odd = (await layoutsOf(admin, wanted)).find((layout) => layout.partitions !== partitions);
  if (odd) {
    throw new StartupError(
      `The topic ${odd.name} has ${odd.partitions} partitions where Godwit's others have ${partitions}: set GODWIT_KAFKA_PREFIX to a prefix that nothing else uses.`,
    );
  }
  if (replicas < settings.kafkaReplicas)
    log.warn({ replicas }, 'The topics were made with fewer replicas than GODWIT_KAFKA_REPLICAS, and keep that number');
  // Fails until the brokers have taken up every partition of a new topic.
  for (const { name } of new Set([...wanted, ...missing])) await admin.fetchTopicOffsets(name);
  return partitions;
}

/** Answers the number of partitions of an install that exists, and changes nothing. */
export async function findTopics(admin: Admin, settings: Settings): Promise<number> {
  const name = topicName(settings, topics.attempts);
  const [layout] = (await admin.listTopics()).includes(name) ? await layoutsOf(admin, [{ name }]) : [];
  if (!layout)
    throw new StartupError(`Kafka has no topic ${name}: check GODWIT_KAFKA_BROKERS and GODWIT_KAFKA_PREFIX.`);
  return layout.partitions;
}

/** The other brokers may still be starting. Topics that were made for fewer would keep that number for good. */
export class TooFewBrokersError extends Error {}

async function replicasForNew(admin: Admin, { kafkaReplicas }: Settings): Promise<number> {
  const { length } = (await admin.describeCluster()).brokers;
  if (length >= kafkaReplicas) return kafkaReplicas;
  throw new TooFewBrokersError(
    `The topics need ${kafkaReplicas} brokers, and Kafka has ${length}: start the others, or set GODWIT_KAFKA_REPLICAS to ${length}.`,
  );
}

async function layoutsOf(admin: Admin, wanted: { name: string }[]) {
  const metadata = await admin.fetchTopicMetadata({ topics: wanted.map(({ name }) => name) });
  return metadata.topics.map(({ name, partitions }) => ({
    name,
    partitions: partitions.length,
    replicas: partitions[0]?.replicas.length ?? 1,
  }));
}

type Cleanup = Pick<Topic, 'compacted' | 'compactedLate'>;

function topicConfig(topic: Cleanup, replicas: number, retentionMs: number): { name: string; value: string }[] {
  // The topics are also the queue: a short retention of the log must not delete work that has yet to be read.
  const keptMs = Math.max(retentionMs, 24 * HOUR_MS);
  const config = {
    // Otherwise Kafka acknowledges before it syncs, and even three brokers may share one power supply.
    'flush.messages': 1,
    'min.insync.replicas': replicas >= 3 ? 2 : 1,
    'max.message.bytes': MAX_BATCH_BYTES,
    // Only closed segments are deleted or compacted.
    'segment.ms': HOUR_MS,
    'cleanup.policy': topic.compacted ? 'compact' : 'delete',
    'min.compaction.lag.ms': topic.compactedLate ? keptMs : 0,
    // A database that is restored learns from tombstones which endpoints were deleted since its backup.
    'delete.retention.ms': Math.max(keptMs, 30 * 24 * HOUR_MS),
    'retention.ms': keptMs,
    'retention.bytes': -1,
  };
  return Object.entries(config).map(([name, value]) => ({ name, value: String(value) }));
}
