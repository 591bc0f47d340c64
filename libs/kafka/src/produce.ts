import type { Settings } from '@godwit/runtime';
import kafkajs, { type Message, type Producer } from 'kafkajs';
import { Reconnecting } from './client.ts';

export type PlacedMessage = Message & { partition: number };

/**
 * kafkajs can report success for records that it never stored: its retry skips brokers that answered once, and its
 * idempotent mode reuses sequence numbers after a failure. So both are off, and the caller sends again.
 */
export function newProducer(settings: Settings): Reconnecting<Producer> {
  return new Reconnecting(settings, (kafka) =>
    kafka.producer({
      idempotent: false,
      retry: { retries: 0 },
      allowAutoTopicCreation: false,
      createPartitioner: kafkajs.Partitioners.DefaultPartitioner,
    }),
  );
}

/** Resolves, with the offset of each message, only when all of them are stored. */
export function produce(producer: Reconnecting<Producer>, topic: string, messages: PlacedMessage[]): Promise<number[]> {
  return producer.use(async (connected) => {
    const answers = await connected.send({ topic, acks: -1, timeout: 5000, messages });
    const next = new Map(answers.map(({ partition, baseOffset }) => [partition, Number(baseOffset)]));
    return messages.map(({ partition }) => {
      const offset = next.get(partition);
      // kafkajs leaves out a partition that has no leader, without an error.
      if (offset === undefined) throw new Error(`Kafka did not acknowledge partition ${partition} of ${topic}.`);
      next.set(partition, offset + 1);
      return offset;
    });
  });
}
