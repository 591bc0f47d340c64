import { z } from 'zod';
import { list, subscription, text } from '../api/fields.ts';
import type { Operation } from '../api/operation.ts';
import { pageOf, pageQuery } from '../api/pages.ts';
import { writtenTime } from '../api/time.ts';

export const endpointUrl = text(2048);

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
});

const endpoint = z.object({
  id: z.string(),
  url: z.string(),
  description: z.string().optional(),
  events: z.array(z.string()),
  status: z.enum(['active']),
  filter: z.null(),
  rate_limit: z.int().optional(),
  created_at: writtenTime,
  updated_at: writtenTime,
});
export type Endpoint = z.infer<typeof endpoint>;

const all = { path: '/v1/webhooks', access: 'organization' } as const;
export const oneEndpoint = { ...all, path: '/v1/webhooks/:id', params: z.object({ id: z.string() }) } as const;

export const createWebhook = {
  ...all,
  method: 'POST',
  status: 201,
  body: fields.extend({ secret: secret.optional() }),
  answer: endpoint.extend({ secret: z.string() }),
} satisfies Operation;

export const listWebhooks = {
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

export const getWebhook = { ...oneEndpoint, method: 'GET', status: 200, answer: endpoint } satisfies Operation;

export const updateWebhook = {
  ...oneEndpoint,
  method: 'PATCH',
  status: 200,
  body: fields.partial(),
  answer: endpoint,
} satisfies Operation;

export const deleteWebhook = { ...oneEndpoint, method: 'DELETE', status: 204 } satisfies Operation;
