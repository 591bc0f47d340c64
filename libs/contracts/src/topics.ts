import { z } from 'zod';
import {
  endpointDeleted,
  endpointPaused,
  endpointReset,
  endpointSaved,
  endpointsChanged,
  organizationDeleted,
  testSucceeded,
} from './endpoint.facts.ts';
import { healthCheckpointed } from './health.facts.ts';
import {
  attemptFailed,
  attemptSucceeded,
  deliveryCancelled,
  deliveryDeferred,
  deliveryMissed,
} from './outcome.facts.ts';
import { replayRequested, replayStopped } from './replay.facts.ts';
import { deliveryExpired, deliveryReleased, eventAccepted, eventMatched, redeliveryRequested } from './work.facts.ts';

/** Something that happened. Its organization decides its partition, in every topic alike. */
export interface Fact {
  kind: string;
  organizationId: string;
  body?: Buffer;
}

export interface Topic<F extends Fact = Fact> {
  /** Without the install's prefix. */
  name: string;
  /** A compacted topic keeps the latest record of each key; the others keep the retention period. */
  compacted: boolean;
  /** Compaction spares records for the retention period, because a reader needs each of them. */
  compactedLate?: boolean;
  fact: z.ZodType<F>;
  /** Others write it, with any number of partitions, and its records are not facts. */
  foreign?: true;
}

export type FactOf<T extends Topic> = z.infer<T['fact']>;

/** Where applications publish events. It is theirs: once it exists, its partitions and settings are left alone. */
export const inboxTopic: Topic<never> = { name: 'inbox', compacted: false, fact: z.never(), foreign: true };

export const topics = {
  events: {
    name: 'events',
    compacted: false,
    fact: z.discriminatedUnion('kind', [eventAccepted, endpointsChanged, organizationDeleted]),
  },
  deliveries: {
    name: 'deliveries',
    compacted: false,
    fact: z.discriminatedUnion('kind', [deliveryReleased, endpointsChanged]),
  },
  attempts: {
    name: 'attempts',
    compacted: false,
    fact: z.discriminatedUnion('kind', [
      eventMatched,
      attemptSucceeded,
      attemptFailed,
      deliveryDeferred,
      deliveryMissed,
      deliveryExpired,
      deliveryCancelled,
      replayRequested,
      testSucceeded,
      endpointReset,
      endpointPaused,
      endpointDeleted,
      organizationDeleted,
    ]),
  },
  replays: {
    name: 'replays',
    compacted: false,
    fact: z.discriminatedUnion('kind', [redeliveryRequested, replayStopped]),
  },
  endpoints: { name: 'endpoints', compacted: true, fact: endpointSaved },
  health: { name: 'health', compacted: true, compactedLate: true, fact: healthCheckpointed },
} satisfies Record<string, Topic>;
