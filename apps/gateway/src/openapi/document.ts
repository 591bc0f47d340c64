import { STATUS_CODES } from 'node:http';
import { z } from 'zod';
import { whoMay } from '../access/permissions.ts';
import { errors } from '../api/api-error.ts';
import { organizationId } from '../api/fields.ts';
import type { Operation } from '../api/operation.ts';
import { fieldsOf, jsonSchemaOf, type Field, type JsonSchema } from './json-schema.ts';

export const INTRODUCTION =
  'Godwit signs, delivers, retries and logs webhooks. Send a key as "Authorization: Bearer KEY". Bodies are JSON, ' +
  "times are RFC 3339 with an offset, and an unknown field or query parameter is refused. Another organization's " +
  'resource is a 404.';

const ONLY_FOR_CHANGES = [409, 412, 413];
const errorStatuses = [...new Set(Object.values(errors).map(([status]) => status))].sort((a, b) => a - b);

export const errorAnswer = z.object({
  error: z.object({
    type: z.string().describe('The kind of error, one for each status'),
    code: z.string().regex(/^E\d{5}$/),
    name: z.string(),
    message: z.string(),
    doc_url: z.string(),
    request_id: z.string(),
    param: z.string().optional().describe('The first wrong field'),
    details: z.array(z.object({ param: z.string(), message: z.string() })).optional(),
  }),
});

/** The OpenAPI 3.1 description of these operations. */
export function openApiDocument(operations: Operation[]): object {
  const paths: Record<string, Record<string, object>> = {};
  for (const operation of inReadingOrder(operations))
    (paths[templateOf(operation)] ??= {})[operation.method.toLowerCase()] = describe(operation);
  return {
    openapi: '3.1.0',
    info: { title: 'Godwit', version: '1', description: INTRODUCTION, license: { name: 'MIT', identifier: 'MIT' } },
    servers: [{ url: '/' }],
    paths,
    components: {
      securitySchemes: { key: { type: 'http', scheme: 'bearer' } },
      schemas: { Error: jsonSchemaOf(errorAnswer, 'output') },
      responses: Object.fromEntries(errorStatuses.map((status) => [`Error${status}`, errorResponse(status)])),
    },
  };
}

/** By path and method, so that the order does not depend on how the controllers are registered. */
export function inReadingOrder(operations: Operation[]): Operation[] {
  const keyOf = (operation: Operation) =>
    `${operation.access === 'public' ? 1 : 0}${operation.path} ${operation.method}`;
  return operations.toSorted((a, b) => (keyOf(a) < keyOf(b) ? -1 : 1));
}

export function templateOf({ path }: Operation): string {
  return path.replaceAll(/:(\w+)/g, '{$1}');
}

export function tagOf({ path }: Operation): string {
  return /^\/v1\/([\w-]+)/.exec(path)?.[1] ?? 'service';
}

export function parametersOf(operation: Operation): (Field & { in: 'path' | 'query' | 'header' })[] {
  const parts = [
    ['path', operation.params],
    ['query', operation.query],
    ['header', headersOf(operation)],
  ] as const;
  return parts.flatMap(([place, schema]) =>
    schema ? fieldsOf(jsonSchemaOf(schema, 'input')).map((field) => ({ in: place, ...field })) : [],
  );
}

function headersOf({ access, method }: Operation): z.ZodType {
  return z.object({
    ...(access === 'organization' && {
      'X-Organization-Id': organizationId.optional().describe('The organization that the admin key acts for'),
    }),
    ...(method !== 'GET' && {
      'Idempotency-Key': z.string().min(1).max(255).optional().describe('Makes it safe to send the request again'),
    }),
  });
}

function describe(operation: Operation): object {
  const { name, summary, access, method, status, otherStatus, body, answer } = operation;
  const bodySchema = body && jsonSchemaOf(body, 'input');
  const answers = [status, otherStatus ?? status].map((each) => [
    each,
    { description: STATUS_CODES[each], content: answer && json(jsonSchemaOf(answer, 'output')) },
  ]);
  const refusals = errorStatuses
    .filter((each) => access !== 'public' && (method !== 'GET' || !ONLY_FOR_CHANGES.includes(each)))
    .map((each) => [each, { $ref: `#/components/responses/Error${each}` }]);
  return {
    operationId: name,
    summary,
    description: whoMay(operation),
    tags: [tagOf(operation)],
    security: access === 'public' ? [] : [{ key: [] }],
    parameters: parametersOf(operation),
    requestBody: bodySchema && { required: bodySchema.required !== undefined, content: json(bodySchema) },
    responses: Object.fromEntries([...answers, ...refusals]) as object,
  };
}

function errorResponse(status: number): object {
  const names = Object.entries(errors).flatMap(([name, [each]]) => (each === status ? name : []));
  const retryAfter = { description: 'Seconds to wait', required: true, schema: { type: 'integer' } };
  return {
    description: names.join(', '),
    headers: status === 429 || status === 503 ? { 'Retry-After': retryAfter } : undefined,
    content: json({ $ref: '#/components/schemas/Error' }),
  };
}

function json(schema: JsonSchema): object {
  return { 'application/json': { schema } };
}
