import { z } from 'zod';
import { organizationId, text } from '../api/fields.ts';
import type { Operation } from '../api/operation.ts';
import { pageOf, pageQuery } from '../api/pages.ts';
import { writtenTime } from '../api/time.ts';

const LONGEST_LINK_S = 30 * 24 * 3600;

const key = z.object({ id: z.string(), description: z.string(), key_hint: z.string(), created_at: writtenTime });
export type Key = z.infer<typeof key>;

const create = {
  method: 'POST',
  access: 'operator',
  status: 201,
  body: z.strictObject({ description: text(256).nullish() }),
  answer: key.extend({ key: z.string() }),
} as const;
const list = {
  method: 'GET',
  access: 'operator',
  status: 200,
  query: z.strictObject(pageQuery(25)),
  answer: pageOf(key),
} as const;
const revoke = { method: 'DELETE', access: 'operator', status: 204 } as const;
const ofOrganization = { path: '/v1/organizations/:id/keys', params: z.object({ id: organizationId }) };

export const createOrganizationKey = {
  name: 'createOrganizationKey',
  summary: 'Create an organization key',
  ...create,
  ...ofOrganization,
} satisfies Operation;

export const listOrganizationKeys = {
  name: 'listOrganizationKeys',
  summary: "List an organization's keys",
  ...list,
  ...ofOrganization,
} satisfies Operation;

export const revokeOrganizationKey = {
  name: 'revokeOrganizationKey',
  summary: 'Revoke an organization key or a portal link',
  ...revoke,
  path: '/v1/organizations/:id/keys/:key_id',
  params: z.object({ id: organizationId, key_id: z.string() }),
} satisfies Operation;

export const createPublisherKey = {
  name: 'createPublisherKey',
  summary: 'Create a publisher key',
  ...create,
  path: '/v1/publisher-keys',
} satisfies Operation;

export const listPublisherKeys = {
  name: 'listPublisherKeys',
  summary: 'List publisher keys',
  ...list,
  path: '/v1/publisher-keys',
} satisfies Operation;

export const revokePublisherKey = {
  name: 'revokePublisherKey',
  summary: 'Revoke a publisher key, and the portal links that it made',
  ...revoke,
  path: '/v1/publisher-keys/:key_id',
  params: z.object({ key_id: z.string() }),
} satisfies Operation;

const lifetime = `must be a whole number of seconds from 1 to ${LONGEST_LINK_S}`;

export const createPortalLink = {
  name: 'createPortalLink',
  summary: "Create a link to an organization's dashboard",
  ...ofOrganization,
  method: 'POST',
  path: '/v1/organizations/:id/portal',
  access: 'publisher',
  status: 201,
  body: z.strictObject({
    expires_in: z.int(lifetime).min(1, lifetime).max(LONGEST_LINK_S, lifetime).nullish(),
    read_only: z.boolean().nullish(),
  }),
  answer: z.object({ id: z.string(), url: z.string(), read_only: z.boolean(), expires_at: writtenTime }),
} satisfies Operation;

export const getCaller = {
  name: 'getCaller',
  summary: 'Tell a key what it is',
  method: 'GET',
  path: '/v1/me',
  access: 'any-key',
  status: 200,
  answer: z.object({
    kind: z.enum(['admin', 'publisher', 'organization', 'portal']),
    organization: z.object({ id: z.string(), name: z.string() }).nullable(),
    read_only: z.boolean(),
    expires_at: writtenTime.nullable(),
  }),
} satisfies Operation;
