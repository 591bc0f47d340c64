import type { z } from 'zod';
import type { Caller } from '../access/caller.ts';

/** One call of the API: where it is, who may make it, and what goes in and out. */
export interface Operation {
  /** Its id in OpenAPI, and its method in gRPC. */
  name: string;
  summary: string;
  method: 'GET' | 'POST' | 'PUT' | 'PATCH' | 'DELETE';
  path: string;
  /**
   * The admin key may make every call, and is the only one for `operator`. `publisher` adds publisher keys.
   * `organization` adds organization keys and portal links, and acts for their organization or for the one that
   * `X-Organization-Id` names. `any-organization` admits the same keys to what all organizations share.
   */
  access: 'public' | 'any-key' | 'operator' | 'publisher' | 'organization' | 'any-organization';
  /** Bypasses the `CallRunner`: the publisher has its own bound, and its own use for an `Idempotency-Key`. */
  publishes?: true;
  status: number;
  /** A second status that comes with the same kind of answer. */
  otherStatus?: number;
  params?: z.ZodType;
  query?: z.ZodType;
  body?: z.ZodType;
  /** For a body that must stay bytes: the handler reads it, and this is the most it may be. */
  rawBodyLimit?: number;
  answer?: z.ZodType;
}

export function bodyLimitOf(operation: Operation | undefined): number {
  return operation?.rawBodyLimit ?? 64 * 1024;
}

/** JSON text, or fields that were sent apart, in which `data` alone is still JSON text. */
export type EventsBody = Buffer | Record<string, unknown>;

type Parsed<O, Part extends string> = O extends Record<Part, z.ZodType<infer T>> ? T : undefined;

/** The checked input of an operation. */
export interface CallOf<O extends Operation> {
  caller: Caller;
  idempotencyKey: string | undefined;
  organizationId: O['access'] extends 'organization' ? string : undefined;
  params: Parsed<O, 'params'>;
  query: Parsed<O, 'query'>;
  body: O extends { publishes: true } ? EventsBody : O extends { rawBodyLimit: number } ? Buffer : Parsed<O, 'body'>;
}

export type AnswerTo<O extends Operation> = O extends Record<'answer', z.ZodType<infer T>> ? Promise<T> : Promise<void>;
