import { z } from 'zod';
import { instant } from './fields.ts';

/** An endpoint's whole current configuration. */
export const endpointSaved = z.object({
  kind: z.literal('endpoint_saved'),
  organizationId: z.string(),
  endpointId: z.string(),
  /** Grows with every change. */
  version: z.number(),
  /** With a mask in place of its password. */
  url: z.string(),
  subscriptions: z.array(z.string()),
  /** Requests a second. */
  rateLimit: z.number().nullable(),
  /** Sealed with the encryption key, for this endpoint's id. */
  secrets: z.array(z.object({ sealed: z.string(), expiresAt: instant.nullable() })),
  /** The JSON of an object of custom headers, sealed in the same way. */
  sealedHeaders: z.string().nullable(),
  /** The URL's password, sealed in the same way. Records of version 1 have it in `url`. */
  sealedPassword: z.string().nullish(),
  paused: z.boolean(),
  /** The stretch of `events` that was published during the latest pause; `to` is exclusive, and null while it lasts. */
  lastPause: z.object({ from: z.number(), to: z.number().nullable() }).nullable(),
  /** Where the organization's partition of `events` ended at creation. Clocks differ between machines; offsets do not. */
  firstEventOffset: z.number(),
});
export type EndpointSaved = z.infer<typeof endpointSaved>;

/** The key of a record in `endpoints` which says that every endpoint of its partition stands before it. */
export const ENDPOINTS_COMPLETE = 'complete';

/** Written in line with work: what follows it may only be handled once `endpoints` has been read past this offset. */
export const endpointsChanged = z.object({
  kind: z.literal('endpoints_changed'),
  organizationId: z.string(),
  endpointsOffset: z.number(),
});

const change = z.object({ organizationId: z.string(), endpointId: z.string(), at: instant });

export const endpointDeleted = change.extend({ kind: z.literal('endpoint_deleted') });
export type EndpointDeleted = z.infer<typeof endpointDeleted>;

/** A fresh start for health: attempts made with an earlier version no longer count. A new URL does not end a pause. */
export const endpointReset = change.extend({
  kind: z.literal('endpoint_reset'),
  cause: z.enum(['url_changed', 'resumed']),
  endpointVersion: z.number(),
});
export type EndpointReset = z.infer<typeof endpointReset>;

export const endpointPaused = change.extend({
  kind: z.literal('endpoint_paused'),
  automatic: z.boolean(),
  endpointVersion: z.number(),
});
export type EndpointPaused = z.infer<typeof endpointPaused>;

/** A failed test changes nothing, and leaves no fact. */
export const testSucceeded = change.extend({ kind: z.literal('test_succeeded'), endpointVersion: z.number() });
export type TestSucceeded = z.infer<typeof testSucceeded>;

/** Follows the deletion of each of its endpoints. The same id may be used again later. */
export const organizationDeleted = z.object({
  kind: z.literal('organization_deleted'),
  organizationId: z.string(),
  at: instant,
});
export type OrganizationDeleted = z.infer<typeof organizationDeleted>;
