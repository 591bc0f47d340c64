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

export const ledgerQuestions = {
  listAttempts: {
    service: 'ledger',
    name: 'ListAttempts',
    request: z.object({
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
