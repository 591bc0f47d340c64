import { z } from 'zod';
import { instant } from './fields.ts';
import type { Question } from './question.ts';

export const replayStates = ['queued', 'running', 'completed', 'stopped'] as const;
export const replayStopReasons = ['requested_while_paused', 'paused'] as const;

const replayRequest = z.object({
  requestedAt: instant,
  /** Both inclusive. */
  since: instant,
  until: instant,
  includeMissed: z.boolean(),
});

const replayProgress = replayRequest.extend({
  replayId: z.string(),
  state: z.enum(replayStates),
  stopReason: z.enum(replayStopReasons).nullable(),
  finishedAt: instant.nullable(),
  capped: z.boolean(),
  selected: z.number(),
  delivered: z.number(),
  failed: z.number(),
  skipped: z.number(),
});
export type ReplayProgress = z.infer<typeof replayProgress>;

export const replayQuestions = {
  /** Stores a replay, unless it is stored already or the organization has used its quota. */
  requestReplay: {
    service: 'replay',
    name: 'RequestReplay',
    request: replayRequest.extend({
      replayId: z.string(),
      organizationId: z.string(),
      endpointId: z.string(),
      paused: z.boolean(),
    }),
    answer: z.object({ accepted: z.boolean() }),
  },

  listReplays: {
    service: 'replay',
    name: 'ListReplays',
    request: z.object({
      endpointId: z.string(),
      order: z.enum(['asc', 'desc']),
      /** Start beyond this replay, in that order. */
      beyond: z.object({ requestedAt: instant, replayId: z.string() }).optional(),
      limit: z.number(),
    }),
    answer: z.array(replayProgress),
  },

  /** For the UTC day that `at` is in. */
  readReplayQuota: {
    service: 'replay',
    name: 'ReadReplayQuota',
    request: z.object({ organizationId: z.string(), at: instant }),
    answer: z.object({ used: z.number() }),
  },
} satisfies Record<string, Question>;
