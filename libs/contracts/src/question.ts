import type { z } from 'zod';

/** The services that answer questions. */
export type Answerer = 'gateway' | 'ledger' | 'scheduler' | 'health' | 'replay';

/** A gRPC call from one service to another. Both messages are JSON, checked with these schemas. */
export interface Question<Request = unknown, Answer = unknown> {
  service: Answerer;
  name: string;
  request: z.ZodType<Request>;
  answer: z.ZodType<Answer>;
}

export type RequestOf<Q extends Question> = z.infer<Q['request']>;
export type AnswerOf<Q extends Question> = z.infer<Q['answer']>;
