import { z } from 'zod';
import { instant } from './fields.ts';

export const healthStatuses = ['active', 'degraded', 'paused'] as const;

export const statusCauses = [
  'attempt_failed',
  'delivery_succeeded',
  'redelivery_succeeded',
  'test_succeeded',
  'url_changed',
  'resumed',
  'paused_manually',
  'paused_automatically',
] as const;

const statusChange = z.object({
  /** Counts the endpoint's changes, so that it names one for as long as it is kept. */
  number: z.number(),
  status: z.enum(healthStatuses),
  cause: z.enum(statusCauses),
  at: instant,
  /** Why the attempt failed that degraded or paused the endpoint. */
  error: z.string().optional(),
  /** For an endpoint that flaps: how many further degraded periods this entry stands for. */
  repeats: z.number().optional(),
});
export type StatusChange = z.infer<typeof statusChange>;

/** A stretch of unbroken failure. */
const outage = z.object({
  since: instant,
  lastFailedAt: instant,
  lastError: z.string(),
  /** The configuration that the latest failed attempt used. */
  endpointVersion: z.number(),
  /** The failure clock of rule H5. */
  clockMs: z.number(),
});
export type Outage = z.infer<typeof outage>;

const remembered = z.object({
  /** Of the latest URL change or resume. Attempts with an earlier version do not count. */
  resetVersion: z.number(),
  /** Of the latest URL change, and of the latest pause or resume. They expose a fact that was written twice. */
  urlVersion: z.number(),
  pauseVersion: z.number(),
  /** When the latest degradation notice for this URL was due. */
  lastNoticeAt: instant.nullable(),
  /** The latest changes, newest first. */
  history: z.array(statusChange),
});

/** The whole state of the health fold for one endpoint. */
export const health = z.discriminatedUnion('status', [
  remembered.extend({ status: z.literal('active') }),
  remembered.extend({
    status: z.literal('degraded'),
    outage,
    /** This period has had its notice. */
    noticed: z.boolean(),
    /** The clock has run out, and the gateway is to pause the endpoint. */
    pauseRequested: z.boolean(),
  }),
  remembered.extend({ status: z.literal('paused'), outage: outage.nullable() }),
  z.object({ status: z.literal('deleted') }),
]);
export type Health = z.infer<typeof health>;

/** Something to tell the owners. An endpoint never has two of one type at one time. */
export const notice = z.object({ type: z.enum(['degraded', 'paused']), at: instant, outage });
export type Notice = z.infer<typeof notice>;

export const healthCheckpointed = z.object({
  kind: z.literal('health_checkpointed'),
  organizationId: z.string(),
  endpointId: z.string(),
  health,
  /** `health` holds the records of `attempts` up to and including this one. */
  attemptsOffset: z.number(),
  /** Those decided since the previous checkpoint. A crash or a rebuild may repeat one. */
  notices: z.array(notice),
});
export type HealthCheckpointed = z.infer<typeof healthCheckpointed>;
