import { z } from 'zod';
import { instant } from './fields.ts';
import { triggers } from './outcome.facts.ts';

/** The services that answer questions. */
export type Answerer = 'ledger';

/** A gRPC call from one service to another. Both messages are JSON, checked with these schemas. */
export interface Question<Request = unknown, Answer = unknown> {
  service: Answerer;
  name: string;
  request: z.ZodType<Request>;
  answer: z.ZodType<Answer>;
}

export type RequestOf<Q extends Question> = z.infer<Q['request']>;
export type AnswerOf<Q extends Question> = z.infer<Q['answer']>;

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

export const questions = {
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
} satisfies Record<string, Question>;
