import { z } from 'zod';
import { eventType, list, subscription, text } from '../api/fields.ts';
import type { Operation } from '../api/operation.ts';
import { pageOf, pageQuery } from '../api/pages.ts';
import { writtenTime } from '../api/time.ts';
import { customHeaders } from './custom-headers.ts';

export const LONGEST_URL = 2048;
const endpointUrl = text(LONGEST_URL);

const secret = z.string().refine((value) => {
  const bytes = /^whsec_[A-Za-z0-9+/]+={0,2}$/.test(value)
    ? Buffer.from(value.slice('whsec_'.length), 'base64').length
    : 0;
  return bytes >= 24 && bytes <= 64;
}, 'must be whsec_ followed by the base64 of 24 to 64 bytes');

const fields = z.strictObject({
  url: endpointUrl.trim(),
  events: list(subscription, 1, 100),
  description: text(256).nullish(),
  rate_limit: z.int().min(1).max(100_000).nullish(),
  headers: customHeaders.nullish(),
  // Bird's SDKs can send these, and an endpoint shows the first. Only the values that change nothing exist here.
  filter: z.null('must be null: Godwit has no filters').optional(),
  destination: z.strictObject({ type: z.literal('webhook', 'must be webhook: Godwit has no connectors') }).optional(),
});

const endpoint = z.object({
  id: z.string(),
  url: z.string(),
  description: z.string().optional(),
  events: z.array(z.string()),
  status: z.enum(['active', 'degraded', 'paused']),
  filter: z.null(),
  rate_limit: z.int().optional(),
  headers: z.record(z.string(), z.string()).optional(),
  secret_hint: z.string(),
  created_at: writtenTime,
  updated_at: writtenTime,
});
export type Endpoint = z.infer<typeof endpoint>;

const all = { path: '/v1/webhooks', access: 'organization' } as const;
export const oneEndpoint = { ...all, path: '/v1/webhooks/:id', params: z.object({ id: z.string() }) } as const;

export const createWebhook = {
  name: 'createWebhook',
  summary: 'Create an endpoint',
  ...all,
  method: 'POST',
  status: 201,
  body: fields.extend({ secret: secret.meta({ pattern: '^whsec_[A-Za-z0-9+/]{32,86}={0,2}$' }).optional() }),
  answer: endpoint.extend({ secret: z.string() }),
} satisfies Operation;

export const listWebhooks = {
  name: 'listWebhooks',
  summary: 'List endpoints',
  ...all,
  method: 'GET',
  status: 200,
  query: z.strictObject({
    ...pageQuery(25),
    sort: z.enum(['created_at', 'url']).default('created_at'),
    order: z.enum(['desc', 'asc']).default('desc'),
    url: endpointUrl.optional(),
    include_total: z.stringbool().default(false),
  }),
  answer: pageOf(endpoint).extend({ total: z.int().optional() }),
} satisfies Operation;

export const getWebhook = {
  name: 'getWebhook',
  summary: 'Read an endpoint',
  ...oneEndpoint,
  method: 'GET',
  status: 200,
  answer: endpoint,
} satisfies Operation;

export const updateWebhook = {
  name: 'updateWebhook',
  summary: 'Change, pause or resume an endpoint',
  ...oneEndpoint,
  method: 'PATCH',
  status: 200,
  body: fields.extend({ status: z.enum(['active', 'paused'], 'can only be set to active or paused') }).partial(),
  answer: endpoint,
} satisfies Operation;

export const deleteWebhook = {
  name: 'deleteWebhook',
  summary: 'Delete an endpoint',
  ...oneEndpoint,
  method: 'DELETE',
  status: 204,
} satisfies Operation;

export const rotateWebhookSecret = {
  name: 'rotateWebhookSecret',
  summary: 'Rotate the signing secret',
  ...oneEndpoint,
  method: 'POST',
  path: '/v1/webhooks/:id/rotate-secret',
  status: 200,
  body: z.strictObject({}),
  answer: z.object({ secret: z.string() }),
} satisfies Operation;

export const testWebhook = {
  name: 'testWebhook',
  summary: 'Send a test delivery',
  ...oneEndpoint,
  method: 'POST',
  path: '/v1/webhooks/:id/test',
  status: 200,
  body: z.strictObject({ event_type: eventType.nullish() }),
  answer: z.object({
    status: z.enum(['delivered', 'failed']),
    response_status_code: z.int().nullable(),
    response_duration_ms: z.int(),
    response_body: z.string().optional(),
    error: z.string().optional(),
    request_headers: z.record(z.string(), z.string()),
    request_body: z.string(),
  }),
} satisfies Operation;
