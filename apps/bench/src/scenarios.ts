export interface Scenario {
  name: string;
  organizations: number;
  endpointsEach: number;
  publishers: number;
  eventsPerRequest: number;
  /** Each publisher has a gRPC stream, and a request is that many messages. */
  streams?: true;
  /** Each publisher is a producer to the Kafka inbox, and a request is that many records. */
  inbox?: true;
  /** How long each receiver takes to answer. */
  answerAfterMs: number;
  /** How many receivers stop answering once the warm-up is over. */
  hangingEndpoints: number;
  /** A fixed pace, kept whatever the sender does. Without it, publishers go as fast as they are answered. */
  eventsPerSecond?: number;
  windowSeconds: number;
}

export const single: Scenario = {
  name: 'single',
  organizations: 20,
  endpointsEach: 1,
  publishers: 128,
  eventsPerRequest: 1,
  answerAfterMs: 0,
  hangingEndpoints: 0,
  windowSeconds: 5,
};

export const scenarios: Scenario[] = [
  single,
  { ...single, name: 'batch', publishers: 4, eventsPerRequest: 100 },
  { ...single, name: 'grpc-stream', publishers: 4, eventsPerRequest: 100, streams: true },
  { ...single, name: 'inbox', publishers: 4, eventsPerRequest: 100, inbox: true },
  { ...single, name: 'fan-out', endpointsEach: 10 },
  { ...single, name: 'realistic', organizations: 500, answerAfterMs: 200 },
  { ...single, name: 'latency', eventsPerSecond: 300, windowSeconds: 10 },
  { ...single, name: 'isolation', eventsPerSecond: 300, hangingEndpoints: 4, windowSeconds: 40 },
];

/** A sender with no batch call runs *single* in place of *batch*, *grpc-stream* and *inbox*. */
export function scenarioFor(sender: { takesBatches: boolean }, scenario: Scenario): Scenario {
  return scenario.eventsPerRequest > 1 && !sender.takesBatches ? single : scenario;
}
