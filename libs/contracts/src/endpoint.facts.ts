import { z } from 'zod';
import { instant } from './fields.ts';

/** An endpoint's whole current configuration. */
export const endpointSaved = z.object({
  kind: z.literal('endpoint_saved'),
  organizationId: z.string(),
  endpointId: z.string(),
  /** Grows with every change. */
  version: z.number(),
  url: z.string(),
  subscriptions: z.array(z.string()),
  /** Requests a second. */
  rateLimit: z.number().nullable(),
  /** Sealed with the encryption key, for this endpoint's id. */
  secrets: z.array(z.object({ sealed: z.string(), expiresAt: instant.nullable() })),
  /** Where the organization's partition of `events` ended at creation. Clocks differ between machines; offsets do not. */
  firstEventOffset: z.number(),
});
export type EndpointSaved = z.infer<typeof endpointSaved>;

/** Written in line with work: what follows it may only be handled once `endpoints` has been read past this offset. */
export const endpointsChanged = z.object({
  kind: z.literal('endpoints_changed'),
  organizationId: z.string(),
  endpointsOffset: z.number(),
});

export const endpointDeleted = z.object({
  kind: z.literal('endpoint_deleted'),
  organizationId: z.string(),
  endpointId: z.string(),
  at: instant,
});
export type EndpointDeleted = z.infer<typeof endpointDeleted>;
