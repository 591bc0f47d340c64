import { z } from 'zod';
import { ApiError } from '../api/api-error.ts';
import { organizationId } from '../api/fields.ts';
import type { Operation } from '../api/operation.ts';
import { validate } from '../api/validate.ts';
import type { Caller, Grant } from './caller.ts';

export type Guarded = Pick<Operation, 'access' | 'method'>;

const everyKind = ['admin', 'publisher', 'organization', 'portal'] as const;

export const admitted: Record<Operation['access'], readonly Caller['kind'][]> = {
  public: everyKind,
  'any-key': everyKind,
  operator: ['admin'],
  publisher: ['admin', 'publisher'],
  organization: ['admin', 'organization', 'portal'],
  'any-organization': ['admin', 'organization', 'portal'],
};

const described = {
  admin: 'The admin key',
  publisher: 'A publisher key',
  organization: 'An organization key',
  portal: 'A portal link',
};

const actingFor = z.object({ 'X-Organization-Id': organizationId });

/** Throws unless `caller` may make the call. `named` is the organization in the call's header. */
export function permit(caller: Caller, named: string | undefined, { access, method }: Guarded): Grant {
  if (!admitted[access].includes(caller.kind))
    throw new ApiError('Forbidden', `${described[caller.kind]} cannot make this call.`);
  if (caller.readOnly && method !== 'GET') throw new ApiError('Forbidden', 'This portal link is read-only.');
  return { caller, organizationId: access === 'organization' ? organizationOf(caller, named) : undefined };
}

/** In a sentence, for the reference. */
export function whoMay({ access, method }: Guarded): string {
  if (access === 'public') return 'Needs no key.';
  const keys = admitted[access].map((kind) => described[kind].toLowerCase());
  const readOnly = method !== 'GET' && admitted[access].includes('portal') ? ' that is not read-only' : '';
  return `Needs ${new Intl.ListFormat('en', { type: 'disjunction' }).format(keys)}${readOnly}.`;
}

function organizationOf({ organizationId: own }: Caller, named: string | undefined): string {
  if (own === null) return validate(actingFor, { 'X-Organization-Id': named })['X-Organization-Id'];
  if (named && named !== own)
    throw new ApiError('NotFound', `X-Organization-Id: this key only sees ${own}`, 'X-Organization-Id');
  return own;
}
