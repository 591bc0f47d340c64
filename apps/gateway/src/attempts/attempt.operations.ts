import { triggers } from '@godwit/contracts';
import { z } from 'zod';
import { eventId } from '../api/fields.ts';
import type { Operation } from '../api/operation.ts';
import { pageOf, pageQuery } from '../api/pages.ts';
import { time, writtenTime } from '../api/time.ts';
import { oneEndpoint } from '../endpoints/endpoint.operations.ts';

const status = z.enum(['delivered', 'failed']);

const attempt = z.object({
  id: z.string(),
  event_id: z.string(),
  event_type: z.string(),
  status,
  url: z.string(),
  response_status_code: z.int().nullable(),
  response_body: z.string().optional(),
  response_duration_ms: z.int(),
  attempted_at: writtenTime,
  failure_reason: z.string().optional(),
  trigger: z.enum(triggers),
  attempt_number: z.int(),
  next_attempt_at: writtenTime.nullable(),
});
export type Attempt = z.infer<typeof attempt>;

export const listWebhookAttempts = {
  name: 'listWebhookAttempts',
  summary: 'List attempts, newest first',
  ...oneEndpoint,
  method: 'GET',
  path: '/v1/webhooks/:id/attempts',
  status: 200,
  query: z.strictObject({
    ...pageQuery(50),
    before: time('up').optional(),
    after: time('down').optional(),
    status: status.optional(),
    event_id: eventId.optional(),
  }),
  answer: pageOf(attempt),
} satisfies Operation;
