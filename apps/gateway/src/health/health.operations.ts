import { healthStatuses, statusCauses } from '@godwit/contracts';
import { z } from 'zod';
import type { Operation } from '../api/operation.ts';
import { pageOf, pageQuery } from '../api/pages.ts';
import { writtenTime } from '../api/time.ts';
import { oneEndpoint } from '../endpoints/endpoint.operations.ts';

const statusChange = z.object({
  status: z.enum(healthStatuses),
  cause: z.enum(statusCauses),
  changed_at: writtenTime,
  error: z.string().optional(),
  repeats: z.int().optional(),
});

export const getWebhookHealth = {
  name: 'getWebhookHealth',
  summary: 'Show the current outage, and list changes of status, newest first',
  ...oneEndpoint,
  method: 'GET',
  path: '/v1/webhooks/:id/health',
  status: 200,
  query: z.strictObject(pageQuery(50)),
  answer: pageOf(statusChange).extend({
    status: z.enum(healthStatuses),
    failing_since: writtenTime.nullable(),
    last_failed_at: writtenTime.nullable(),
    last_error: z.string().nullable(),
    pauses_at: writtenTime.nullable(),
    paused_at: writtenTime.nullable(),
  }),
} satisfies Operation;
