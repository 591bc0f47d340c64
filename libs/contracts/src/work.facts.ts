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

/** The scheduler hands a waiting delivery to the dispatcher, for one attempt. */
export const deliveryReleased = z.object({
  kind: z.literal('delivery_released'),
  organizationId: z.string(),
  endpointId: z.string(),
  eventId: z.string(),
  eventType: z.string(),
  attemptNumber: z.number(),
  /** The attempt must not begin later, because the scheduler may then release it again. It also names this release. */
  startBy: instant,
  body,
});
export type DeliveryReleased = z.infer<typeof deliveryReleased>;
