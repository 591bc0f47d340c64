import { z } from 'zod';
import { health } from './health.facts.ts';
import type { Question } from './question.ts';

export const healthQuestions = {
  readHealth: {
    service: 'health',
    name: 'ReadHealth',
    request: z.object({ endpointId: z.string() }),
    answer: health,
  },

  /** Whom to tell about an endpoint, and what to call it. Answers null once it is deleted. */
  describeEndpoint: {
    service: 'gateway',
    name: 'DescribeEndpoint',
    request: z.object({ organizationId: z.string(), endpointId: z.string() }),
    answer: z
      .object({
        organizationName: z.string(),
        ownerEmails: z.array(z.string()),
        /** Without credentials, query and fragment. */
        url: z.string(),
        description: z.string(),
      })
      .nullable(),
  },
} satisfies Record<string, Question>;
