import { z } from 'zod';
import type { Operation } from '../api/operation.ts';
import { writtenTime } from '../api/time.ts';
import { endpointSummary, outcomes, ranges } from '../stats/stats.operations.ts';

export const getStatus = {
  name: 'getStatus',
  summary: 'Read the lag of each service, the throughput and the worst endpoints',
  method: 'GET',
  path: '/v1/status',
  access: 'operator',
  status: 200,
  query: z.strictObject({ range: z.enum(ranges).default('1h') }),
  answer: z.object({
    services: z.array(
      z.object({
        name: z.string(),
        state: z
          .enum(['up', 'down', 'off', 'unknown'])
          .describe('Off for the notifier while email is not configured; unknown while Kafka does not answer'),
        lag: z.int().nullable().describe('Kafka records that it has still to handle'),
        topics: z.array(z.object({ name: z.string(), lag: z.int() })),
      }),
    ),
    oldest_overdue_delivery: z
      .object({ organization_id: z.string(), webhook_id: z.string(), event_id: z.string(), due_at: writtenTime })
      .nullable(),
    rejected_inbox_records: z.int().nullable(),
    throughput: z.object({ step_seconds: z.int(), series: z.array(outcomes.extend({ accepted: z.int() })) }).nullable(),
    worst_endpoints: z
      .array(
        endpointSummary.extend({
          organization_id: z.string(),
          url: z.string(),
          status: z.enum(['active', 'degraded', 'paused']),
        }),
      )
      .nullable()
      .describe('By failed attempts in this hour and the one before'),
    unavailable: z.array(z.string()).describe('The parts that could not be read, and are null for that reason'),
  }),
} satisfies Operation;
