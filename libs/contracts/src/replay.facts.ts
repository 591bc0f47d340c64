import { z } from 'zod';
import { instant } from './fields.ts';

/** Tells whichever replica owns the partition that a stored replay waits for it. */
export const replayRequested = z.object({
  kind: z.literal('replay_requested'),
  organizationId: z.string(),
  endpointId: z.string(),
  at: instant,
});
