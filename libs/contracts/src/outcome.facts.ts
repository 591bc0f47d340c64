import { z } from 'zod';
import { failureKinds } from './failure.ts';
import { body, instant } from './fields.ts';

export const triggers = ['initial', 'retry', 'replay'] as const;

/** What the dispatcher says about every piece of work that it is done with. */
const outcome = z.object({
  organizationId: z.string(),
  endpointId: z.string(),
  eventId: z.string(),
  /** Always 1 for a redelivery. */
  attemptNumber: z.number(),
  /** The replay or resend that asked for this. Absent for automatic attempts. */
  replayId: z.string().optional(),
  /** The `startBy` of the release that this answers. Absent when the work came straight from `events`. */
  release: instant.optional(),
  /** The record that held the work, and the work's place in it. After a crash this shows what not to send again. */
  sourceOffset: z.number(),
  sourceIndex: z.number(),
  /** How many released deliveries the endpoint's lane can use at a time. */
  window: z.number(),
});
export type OutcomeBase = z.infer<typeof outcome>;

const attempt = outcome.extend({
  attemptId: z.string(),
  eventType: z.string(),
  trigger: z.enum(triggers),
  url: z.string(),
  endpointVersion: z.number(),
  startedAt: instant,
  durationMs: z.number(),
  statusCode: z.number().nullable(),
  /** The start of the answer, read as UTF-8. */
  response: z.string().optional(),
});

export const attemptSucceeded = attempt.extend({ kind: z.literal('attempt_succeeded') });
export type AttemptSucceeded = z.infer<typeof attemptSucceeded>;

export const attemptFailed = attempt.extend({
  kind: z.literal('attempt_failed'),
  failure: z.enum(failureKinds),
  reason: z.string(),
  nextAttemptAt: instant.nullable(),
  body,
});
export type AttemptFailed = z.infer<typeof attemptFailed>;

/** No request was made and no attempt used: the delivery waits in the scheduler. */
export const deliveryDeferred = outcome.extend({
  kind: z.literal('delivery_deferred'),
  eventType: z.string(),
  dueAt: instant,
  body,
});
export type DeliveryDeferred = z.infer<typeof deliveryDeferred>;

/** The endpoint is paused. Nothing more happens by itself. */
export const deliveryMissed = outcome.extend({
  kind: z.literal('delivery_missed'),
  eventType: z.string(),
  at: instant,
  body,
});
export type DeliveryMissed = z.infer<typeof deliveryMissed>;

/** The endpoint is gone. */
export const deliveryCancelled = outcome.extend({ kind: z.literal('delivery_cancelled'), at: instant });
export type DeliveryCancelled = z.infer<typeof deliveryCancelled>;

export type Outcome = AttemptSucceeded | AttemptFailed | DeliveryDeferred | DeliveryMissed | DeliveryCancelled;
