import { z } from 'zod';
import type { Operation } from '../api/operation.ts';
import { writtenTime } from '../api/time.ts';
import { oneEndpoint } from '../endpoints/endpoint.operations.ts';

/** Counting further would take longer as a backlog grows. */
export const COUNT_LIMIT = 10_000;

export const ranges = ['1h', '6h', '24h', 'retention'] as const;
export type Range = (typeof ranges)[number];

const cappedCount = z.object({ count: z.int(), capped: z.boolean().describe('There are more than this') });

export const outcomes = z.object({
  start: writtenTime,
  delivered: z.int().describe('Attempts that succeeded'),
  failed: z.int().describe('Attempts that failed'),
  missed: z.int(),
  mean_duration_ms: z.int().nullable(),
  max_duration_ms: z.int().nullable(),
});

export const endpointSummary = z.object({
  webhook_id: z.string(),
  delivered: z.int(),
  failed: z.int(),
  success_rate: z.number().nullable().describe('From 0 to 1; null without attempts'),
  last_failure: z
    .object({
      attempted_at: writtenTime,
      event_id: z.string(),
      response_status_code: z.int().nullable(),
      failure_reason: z.string(),
    })
    .nullable(),
});

export const getWebhookStats = {
  name: 'getWebhookStats',
  summary: "Read an endpoint's outcomes and latency over time, its backlog and its missed deliveries",
  ...oneEndpoint,
  method: 'GET',
  path: '/v1/webhooks/:id/stats',
  status: 200,
  query: z.strictObject({ range: z.enum(ranges).default('24h') }),
  answer: z.object({
    step_seconds: z.int(),
    series: z.array(outcomes),
    backlog: z
      .object({
        due: cappedCount.describe('Waiting for their turn, or under way'),
        scheduled: cappedCount.describe('Retries that are not due yet'),
        earliest_due_at: writtenTime.nullable(),
      })
      .nullable()
      .describe('Null while the scheduler does not answer'),
    missed: cappedCount.describe('Missed, and not attempted since'),
  }),
} satisfies Operation;

export const getOrganizationStats = {
  name: 'getOrganizationStats',
  summary: 'Read the success rate of the last day and the last failure of every endpoint',
  method: 'GET',
  path: '/v1/stats',
  access: 'organization',
  status: 200,
  answer: z.object({ since: writtenTime, webhooks: z.array(endpointSummary) }),
} satisfies Operation;
