import { z } from 'zod';
import { instant } from './fields.ts';
import { triggers } from './outcome.facts.ts';
import type { Question } from './question.ts';

const loggedAttempt = z.object({
  attemptId: z.string(),
  eventId: z.string(),
  eventType: z.string(),
  delivered: z.boolean(),
  trigger: z.enum(triggers),
  attemptNumber: z.number(),
  url: z.string(),
  startedAt: instant,
  durationMs: z.number(),
  statusCode: z.number().nullable(),
  response: z.string().nullable(),
  reason: z.string().nullable(),
  nextAttemptAt: instant.nullable(),
});
export type LoggedAttempt = z.infer<typeof loggedAttempt>;

export const deliveryStates = ['delivered', 'pending', 'failed', 'missed', 'cancelled'] as const;
export type DeliveryState = (typeof deliveryStates)[number];
export const eventStates = [...deliveryStates, 'unmatched'] as const;
export type EventState = (typeof eventStates)[number];

const loggedEvent = z.object({
  eventId: z.string(),
  eventType: z.string(),
  acceptedAt: instant,
  /** Null until the dispatcher has matched the event. */
  deliveries: z.array(z.object({ endpointId: z.string(), state: z.enum(deliveryStates) })).nullable(),
});
export type LoggedEvent = z.infer<typeof loggedEvent>;

/** An event is in each state that one of its deliveries is in. */
export function statesOf({ deliveries }: Pick<LoggedEvent, 'deliveries'>): EventState[] {
  if (deliveries === null) return ['pending'];
  if (deliveries.length === 0) return ['unmatched'];
  return deliveryStates.filter((state) => deliveries.some((delivery) => delivery.state === state));
}

const eventScope = z.object({
  organizationId: z.string(),
  endpointIds: z.array(z.string()),
  /** When an organization with this id was last deleted, or 0. The log may not have read that yet. */
  erasedAt: instant,
});

const tally = z.object({
  start: instant,
  accepted: z.number(),
  delivered: z.number(),
  failed: z.number(),
  missed: z.number(),
  meanDurationMs: z.number().nullable(),
  maxDurationMs: z.number().nullable(),
});
export type Tally = z.infer<typeof tally>;

const endpointSummary = z.object({
  endpointId: z.string(),
  delivered: z.number(),
  failed: z.number(),
  lastFailure: z
    .object({ at: instant, eventId: z.string(), statusCode: z.number().nullable(), reason: z.string() })
    .nullable(),
});
export type EndpointSummary = z.infer<typeof endpointSummary>;

export const ledgerQuestions = {
  listEvents: {
    service: 'ledger',
    name: 'ListEvents',
    request: eventScope.extend({
      eventId: z.string().optional(),
      eventType: z.string().optional(),
      endpointId: z.string().optional(),
      state: z.enum(eventStates).optional(),
      /** Both exclusive. */
      after: instant.optional(),
      before: instant.optional(),
      order: z.enum(['asc', 'desc']),
      beyond: z.object({ acceptedAt: instant, eventId: z.string() }).optional(),
      limit: z.number(),
    }),
    answer: z.array(loggedEvent),
  },

  /** `acceptedAt` is null when only a kept payload is left. */
  findEvent: {
    service: 'ledger',
    name: 'FindEvent',
    request: eventScope.extend({ eventId: z.string() }),
    answer: loggedEvent.extend({ acceptedAt: instant.nullable(), body: z.string() }).nullable(),
  },

  /** Of one endpoint, or of the whole install. Both times are whole minutes. Steps without any traffic are left out. */
  readTallies: {
    service: 'ledger',
    name: 'ReadTallies',
    request: z.object({
      of: z.object({ organizationId: z.string(), endpointId: z.string() }).optional(),
      since: instant,
      stepMs: z.number(),
    }),
    answer: z.array(tally),
  },

  /** Deliveries that are missed and not sent since, counted up to `most`. */
  countMissed: {
    service: 'ledger',
    name: 'CountMissed',
    request: z.object({ organizationId: z.string(), endpointId: z.string(), most: z.number() }),
    answer: z.object({ count: z.number() }),
  },

  /** `since` is a whole hour, here and in the next question. */
  summarizeEndpoints: {
    service: 'ledger',
    name: 'SummarizeEndpoints',
    request: z.object({ organizationId: z.string(), endpointIds: z.array(z.string()), since: instant }),
    answer: z.array(endpointSummary),
  },

  /** Those with the most failed attempts, first. */
  worstEndpoints: {
    service: 'ledger',
    name: 'WorstEndpoints',
    request: z.object({ since: instant, limit: z.number() }),
    answer: z.array(endpointSummary),
  },

  listAttempts: {
    service: 'ledger',
    name: 'ListAttempts',
    request: z.object({
      organizationId: z.string(),
      endpointId: z.string(),
      delivered: z.boolean().optional(),
      eventId: z.string().optional(),
      /** Both exclusive. */
      after: instant.optional(),
      before: instant.optional(),
      order: z.enum(['asc', 'desc']),
      /** Start beyond this attempt, in that order. */
      beyond: z.object({ startedAt: instant, attemptId: z.string() }).optional(),
      limit: z.number(),
    }),
    answer: z.array(loggedAttempt),
  },

  /** Rules P2 to P4 and P7. Answers null while the log has not yet reached `attemptsOffset`. */
  selectForReplay: {
    service: 'ledger',
    name: 'SelectForReplay',
    request: z.object({
      organizationId: z.string(),
      endpointId: z.string(),
      /** Both inclusive. */
      since: instant,
      until: instant,
      includeMissed: z.boolean(),
      limit: z.number(),
      partition: z.number(),
      attemptsOffset: z.number(),
    }),
    answer: z.object({ eventIds: z.array(z.string()), capped: z.boolean() }).nullable(),
  },

  /** Answers for the first few ids, at least one, in order: as many as fit a message. Null is a payload that is gone. */
  readPayloads: {
    service: 'ledger',
    name: 'ReadPayloads',
    request: z.object({ organizationId: z.string(), eventIds: z.array(z.string()) }),
    answer: z.array(z.object({ eventType: z.string(), body: z.string() }).nullable()),
  },
} satisfies Record<string, Question>;
