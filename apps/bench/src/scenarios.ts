export interface Scenario {
  name: string;
  organizations: number;
  endpointsEach: number;
  publishers: number;
  eventsPerRequest: number;
  /** The size of each event's `data`, roughly. */
  dataBytes: number;
  /** Each publisher has a gRPC stream, and a request is that many messages. */
  streams?: true;
  /** Each publisher is a producer to the Kafka inbox, and a request is that many records. */
  inbox?: true;
  /** What makes each event safe to send again. */
  dedupedBy?: 'id' | 'idempotency-key';
  tls?: true;
  /** How long each receiver takes to answer. */
  answerAfterMs: number;
  /** Each receiver answers 500 the first time that it sees an event. */
  refusesFirst?: true;
  /** A fixed pace, kept whatever the sender does. Without it, publishers go as fast as they are answered. */
  eventsPerSecond?: number;
  /** What begins after a calm window. The latency is that of the endpoints which have no part in it. */
  trouble?: Trouble;
  windowSeconds: number;
  /** Any webhook sender can run it. */
  common?: true;
}

export type Trouble = { kind: 'hang' | 'fail'; endpoints: number } | { kind: 'burst' | 'replay'; events: number };

const base = {
  organizations: 20,
  endpointsEach: 1,
  publishers: 128,
  eventsPerRequest: 1,
  dataBytes: 1024,
  answerAfterMs: 0,
  windowSeconds: 10,
};
const batched = { ...base, publishers: 4, eventsPerRequest: 100 };
const paced = { ...base, eventsPerSecond: 300 };

export const single: Scenario = { ...base, name: 'single', common: true };
export const batch: Scenario = { ...batched, name: 'batch' };

export const scenarioGroups = {
  headline: [
    single,
    batch,
    { ...batched, name: 'grpc-stream', streams: true },
    { ...batched, name: 'inbox', inbox: true },
    { ...base, name: 'fan-out', endpointsEach: 10, common: true },
    { ...base, name: 'realistic', organizations: 500, answerAfterMs: 200, common: true },
    { ...paced, name: 'latency', common: true },
    { ...paced, name: 'isolation', trouble: { kind: 'hang', endpoints: 4 }, windowSeconds: 40, common: true },
  ],
  neighbours: [
    {
      ...paced,
      name: 'isolation-500',
      organizations: 1000,
      trouble: { kind: 'hang', endpoints: 500 },
      windowSeconds: 40,
    },
    { ...paced, name: 'half-failing', trouble: { kind: 'fail', endpoints: 10 }, windowSeconds: 20 },
    { ...paced, name: 'burst', trouble: { kind: 'burst', events: 200_000 } },
    { ...paced, name: 'replay', trouble: { kind: 'replay', events: 10_000 } },
    { ...base, name: 'slow-endpoint', organizations: 1, answerAfterMs: 200 },
  ],
  wide: [
    { ...base, name: '100-bytes', dataBytes: 100 },
    { ...base, name: '20-kib', dataBytes: 20 * 1024 },
    { ...base, name: '1-mib', dataBytes: 1020 * 1024, publishers: 8 },
    { ...base, name: 'tls', tls: true },
    { ...base, name: 'own-ids', dedupedBy: 'id' },
    { ...base, name: 'idempotency-key', dedupedBy: 'idempotency-key' },
    { ...base, name: '10000-endpoints', organizations: 10_000 },
    { ...base, name: 'fan-out-100', endpointsEach: 100, publishers: 16 },
    { ...base, name: 'retry-storm', refusesFirst: true, windowSeconds: 20 },
  ],
} satisfies Record<string, Scenario[]>;

/** What a sender runs for a scenario, if anything. Others have no batch call, and run *single* in its place. */
export function scenarioFor(sender: { isGodwit: boolean }, scenario: Scenario): Scenario | undefined {
  if (sender.isGodwit || scenario.common) return scenario;
  return scenario.eventsPerRequest > 1 ? single : undefined;
}
