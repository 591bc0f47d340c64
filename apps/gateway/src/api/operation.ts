import type { z } from 'zod';

/** One call of the API: where it is, who may make it, and what goes in and out. */
export interface Operation {
  /** Its id in OpenAPI, and its method in gRPC. */
  name: string;
  summary: string;
  method: 'GET' | 'POST' | 'PUT' | 'PATCH' | 'DELETE';
  path: string;
  /** `organization` calls act for the organization that `X-Organization-Id` names. */
  access: 'public' | 'operator' | 'organization';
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

type Parsed<O, Part extends string> = O extends Record<Part, z.ZodType<infer T>> ? T : undefined;

/** The checked input of an operation. */
export interface CallOf<O extends Operation> {
  organizationId: O['access'] extends 'organization' ? string : undefined;
  params: Parsed<O, 'params'>;
  query: Parsed<O, 'query'>;
  body: O extends { rawBodyLimit: number } ? Buffer : Parsed<O, 'body'>;
}

export type AnswerTo<O extends Operation> = O extends Record<'answer', z.ZodType<infer T>> ? Promise<T> : Promise<void>;
