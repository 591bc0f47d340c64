import { z } from 'zod';
import { instant } from './fields.ts';

/** Tells whichever replica owns the partition that a stored replay waits for it. */
export const replayRequested = z.object({
  kind: z.literal('replay_requested'),
  organizationId: z.string(),
  endpointId: z.string(),
  at: instant,
});

/** Follows the replay's last redelivery, and withdraws those that still wait. Repeated until each has an outcome. */
export const replayStopped = z.object({
  kind: z.literal('replay_stopped'),
  organizationId: z.string(),
  endpointId: z.string(),
  replayId: z.string(),
});
