import { z } from 'zod';
import { instant } from './fields.ts';
import type { Question } from './question.ts';

export const schedulerQuestions = {
  /** Each count stops at `most`. */
  readBacklog: {
    service: 'scheduler',
    name: 'ReadBacklog',
    request: z.object({ endpointId: z.string(), most: z.number() }),
    answer: z.object({ due: z.number(), scheduled: z.number(), earliestDueAt: instant.nullable() }),
  },

  findOldestOverdue: {
    service: 'scheduler',
    name: 'FindOldestOverdue',
    request: z.object({}),
    answer: z
      .object({ organizationId: z.string(), endpointId: z.string(), eventId: z.string(), dueAt: instant })
      .nullable(),
  },
} satisfies Record<string, Question>;
