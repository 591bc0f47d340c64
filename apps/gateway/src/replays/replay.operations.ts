import { replayStates, replayStopReasons } from '@godwit/contracts';
import { z } from 'zod';
import { eventId } from '../api/fields.ts';
import type { Operation } from '../api/operation.ts';
import { pageOf, pageQuery } from '../api/pages.ts';
import { time, writtenTime } from '../api/time.ts';
import { oneEndpoint } from '../endpoints/endpoint.operations.ts';

const replay = z.object({
  id: z.string(),
  state: z.enum(replayStates),
  stop_reason: z.enum(replayStopReasons).nullable(),
  since: writtenTime,
  until: writtenTime,
  include_missed: z.boolean(),
  selected: z.int(),
  delivered: z.int(),
  failed: z.int(),
  skipped: z.int(),
  capped: z.boolean(),
  requested_at: writtenTime,
  finished_at: writtenTime.nullable(),
});
export type Replay = z.infer<typeof replay>;

export const createWebhookReplay = {
  name: 'createWebhookReplay',
  summary: 'Send failed deliveries again, in the background',
  ...oneEndpoint,
  method: 'POST',
  path: '/v1/webhooks/:id/replay',
  status: 202,
  body: z.strictObject({ since: time().nullish(), until: time().nullish(), include_missed: z.boolean().nullish() }),
} satisfies Operation;

export const listWebhookReplays = {
  name: 'listWebhookReplays',
  summary: "List replays and their progress, newest first, with the organization's quota",
  ...oneEndpoint,
  method: 'GET',
  path: '/v1/webhooks/:id/replays',
  status: 200,
  query: z.strictObject(pageQuery(25)),
  answer: pageOf(replay).extend({ quota: z.object({ limit: z.int(), remaining: z.int(), resets_at: writtenTime }) }),
} satisfies Operation;

export const resendWebhookEvent = {
  name: 'resendWebhookEvent',
  summary: 'Send one event again, delivered or not',
  ...oneEndpoint,
  method: 'POST',
  path: '/v1/webhooks/:id/events/:event_id/resend',
  status: 202,
  params: oneEndpoint.params.extend({ event_id: eventId }),
} satisfies Operation;
