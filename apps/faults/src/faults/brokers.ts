import { Reconnecting } from '@godwit/kafka';
import { readSettings, sleep } from '@godwit/runtime';
import { eventually } from '@godwit/testing';
import type { Fault } from '../fault.ts';
import type { Install } from '../install.ts';

const MOST_RESUME_MS = 15_000;
/** Longer than a publish waits, and than a consumer's session lasts. */
const AWAY_MS = 8000;
const KAFKA_PATIENCE_MS = 90_000;

interface Partition {
  leader: number;
  isr: number[];
}

/** Each of three in turn, so that the leader of every partition, each coordinator and the controller all die. */
export const brokerKilled: Fault = {
  layout: { brokers: 3 },
  repeats: 'in flight',
  async inject({ install, traffic, findings }) {
    for (const [index, broker] of install.brokers.entries()) {
      const id = index + 1;
      await untilEveryPartition(install, ({ isr }) => isr.length === install.brokers.length);
      await sleep(2000);
      await traffic.handOver(async () => {
        const killedAt = Date.now();
        await broker.kill();
        await untilEveryPartition(install, ({ leader }) => leader > 0 && leader !== id, id);
        findings.note(`ms until Kafka had replaced broker ${id}`, Date.now() - killedAt);
        findings.limit(`ms from then until deliveries resumed (${id})`, await traffic.flowing(), MOST_RESUME_MS);
      });
      await broker.start();
    }
  },
};

/** Once killed, once shut down. */
export const kafkaRestart: Fault = {
  layout: { brokers: 1 },
  repeats: 'in flight',
  async inject({ install, traffic, findings }) {
    for (const broker of install.brokers) {
      for (const end of ['kill', 'stop'] as const) {
        await sleep(2000);
        await traffic.handOver(async () => {
          await broker[end]();
          await sleep(AWAY_MS);
        });
        await broker.start();
        findings.limit(`ms until deliveries resumed (${end})`, await traffic.flowing(), MOST_RESUME_MS);
      }
    }
  },
};

/** It asks only living brokers, so that it does not depend on how Godwit finds one. */
async function untilEveryPartition(
  install: Install,
  test: (partition: Partition) => boolean,
  deadId = 0,
): Promise<void> {
  const settings = readSettings(install.settings);
  const kafkaBrokers = settings.kafkaBrokers?.filter((_, index) => index + 1 !== deadId);
  const admin = new Reconnecting({ ...settings, kafkaBrokers }, (kafka) => kafka.admin());
  await eventually(async () => {
    const { topics } = await admin.use((connected) => connected.fetchTopicMetadata());
    if (!topics.every(({ partitions }) => partitions.every(test))) throw new Error('Kafka itself did not recover.');
  }, KAFKA_PATIENCE_MS).finally(() => admin.close());
}
