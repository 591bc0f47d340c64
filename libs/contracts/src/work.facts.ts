import { z } from 'zod';
import { body, instant } from './fields.ts';

export const eventAccepted = z.object({
  kind: z.literal('event_accepted'),
  organizationId: z.string(),
  eventId: z.string(),
  eventType: z.string(),
  acceptedAt: instant,
  body,
});
export type EventAccepted = z.infer<typeof eventAccepted>;

/** The endpoints that an event was fanned out to, if any. A crash may repeat it. */
export const eventMatched = eventAccepted
  .omit({ body: true })
  .extend({ kind: z.literal('event_matched'), endpointIds: z.array(z.string()) });
export type EventMatched = z.infer<typeof eventMatched>;

const delivery = z.object({
  organizationId: z.string(),
  endpointId: z.string(),
  eventId: z.string(),
  eventType: z.string(),
  /** The replay or resend that this is one attempt of. Absent for automatic attempts. */
  replayId: z.string().optional(),
  body,
});

export const redeliveryRequested = delivery.extend({
  kind: z.literal('redelivery_requested'),
  replayId: z.string(),
  /** Its sender sees no outcomes, so it may ask again after the redelivery was made. */
  resend: z.literal(true).optional(),
  at: instant,
});
export type RedeliveryRequested = z.infer<typeof redeliveryRequested>;

/** It waited the whole retention period for its turn, and counts as missed; or its replay was stopped. */
export const deliveryExpired = delivery.extend({ kind: z.literal('delivery_expired'), at: instant });
export type DeliveryExpired = z.infer<typeof deliveryExpired>;

/** The scheduler hands a waiting delivery to the dispatcher, for one attempt. */
export const deliveryReleased = delivery.extend({
  kind: z.literal('delivery_released'),
  attemptNumber: z.number(),
  /** The attempt must not begin later, because the scheduler may then release it again. It also names this release. */
  startBy: instant,
});
export type DeliveryReleased = z.infer<typeof deliveryReleased>;
