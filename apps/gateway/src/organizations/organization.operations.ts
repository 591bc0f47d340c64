import { z } from 'zod';
import { list, organizationId, text } from '../api/fields.ts';
import type { Operation } from '../api/operation.ts';
import { pageOf, pageQuery } from '../api/pages.ts';
import { writtenTime } from '../api/time.ts';

const email = z
  .string()
  .trim()
  .max(254)
  .pipe(z.email({ pattern: z.regexes.html5Email, error: 'must be an email address' }));

const organization = z.object({
  id: z.string(),
  name: z.string(),
  owner_emails: z.array(z.string()),
  created_at: writtenTime,
  updated_at: writtenTime,
});
export type Organization = z.infer<typeof organization>;

const one = { path: '/v1/organizations/:id', access: 'operator', params: z.object({ id: organizationId }) } as const;

export const putOrganization = {
  name: 'putOrganization',
  summary: 'Create or replace an organization',
  ...one,
  method: 'PUT',
  access: 'publisher',
  status: 200,
  otherStatus: 201,
  body: z.strictObject({ name: text(256).min(1, 'must not be empty'), owner_emails: list(email, 0, 50).default([]) }),
  answer: organization,
} satisfies Operation;

export const getOrganization = {
  name: 'getOrganization',
  summary: 'Read an organization',
  ...one,
  method: 'GET',
  status: 200,
  answer: organization,
} satisfies Operation;

export const deleteOrganization = {
  name: 'deleteOrganization',
  summary: 'Erase an organization',
  ...one,
  method: 'DELETE',
  status: 204,
} satisfies Operation;

export const listOrganizations = {
  name: 'listOrganizations',
  summary: 'List organizations',
  method: 'GET',
  path: '/v1/organizations',
  access: 'operator',
  status: 200,
  query: z.strictObject({
    ...pageQuery(25),
    search: text(256).trim().optional().describe('Part of an id or a name, in any case'),
  }),
  answer: pageOf(organization),
} satisfies Operation;
