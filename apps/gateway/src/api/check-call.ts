import { z } from 'zod';
import type { Grant } from '../access/caller.ts';
import { ApiError } from './api-error.ts';
import type { CallOf, Operation } from './operation.ts';
import { validate } from './validate.ts';

const LONGEST_IDEMPOTENCY_KEY = 255;
const noQuery = z.strictObject({});

/** What a caller sent, through whichever interface. */
export interface Input {
  params: unknown;
  query: unknown;
  /** Parsed, or bytes where the operation has a `rawBodyLimit`. */
  body: unknown;
  idempotencyKey: string | undefined;
}

/** Throws a 422 that names what is wrong. */
export function checkCall<O extends Operation>(operation: O, grant: Grant, input: Input): CallOf<O> {
  const { params, query = noQuery, body, rawBodyLimit } = operation;
  return {
    caller: grant.caller,
    organizationId: grant.organizationId,
    idempotencyKey: checkIdempotencyKey(operation, input.idempotencyKey),
    params: params && validate(params, input.params, 'path'),
    query: validate(query, input.query, 'query'),
    body: rawBodyLimit ? input.body : body && validate(body, input.body),
  } as CallOf<O>;
}

/** A call that only reads has no use for the key. */
export function checkIdempotencyKey({ method }: Operation, key: string | undefined): string | undefined {
  if (key === undefined || method === 'GET') return undefined;
  if (key.length === 0 || key.length > LONGEST_IDEMPOTENCY_KEY)
    throw ApiError.invalid('Idempotency-Key', `must be 1 to ${LONGEST_IDEMPOTENCY_KEY} characters`);
  return key;
}
