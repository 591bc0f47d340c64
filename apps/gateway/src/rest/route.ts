import { applyDecorators, createParamDecorator, HttpCode, RequestMapping, RequestMethod } from '@nestjs/common';
import { RouteConfig } from '@nestjs/platform-fastify';
import type { FastifyRequest } from 'fastify';
import { z } from 'zod';
import { organizationId } from '../api/fields.ts';
import type { Operation } from '../api/operation.ts';
import { parseJson, validate } from '../api/validate.ts';

declare module 'fastify' {
  interface FastifyContextConfig {
    operation?: Operation;
  }
}

const NO_BYTES = Buffer.alloc(0);
const noQuery = z.strictObject({});
const actingFor = z.object({ 'X-Organization-Id': organizationId });

/** Serves `operation` with this controller method. */
export function Route(operation: Operation): MethodDecorator {
  return applyDecorators(
    RequestMapping({ path: operation.path, method: RequestMethod[operation.method] }),
    HttpCode(operation.status),
    RouteConfig({ operation }),
  );
}

/** The request, checked against its operation. */
export const Call = createParamDecorator((_data, context) => {
  const request = context.switchToHttp().getRequest<FastifyRequest<{ Body?: Buffer }>>();
  const operation = request.routeOptions.config.operation as Operation;
  return {
    organizationId: operation.access === 'organization' ? organizationOf(request) : undefined,
    params: operation.params && validate(operation.params, request.params, 'path'),
    query: validate(operation.query ?? noQuery, request.query, 'query'),
    body: bodyOf(operation, request.body ?? NO_BYTES),
  };
});

function organizationOf({ headers }: FastifyRequest): string {
  return validate(actingFor, { 'X-Organization-Id': headers['x-organization-id'] })['X-Organization-Id'];
}

function bodyOf({ body, rawBodyLimit }: Operation, bytes: Buffer): unknown {
  if (rawBodyLimit) return bytes;
  return body && validate(body, bytes.length > 0 ? parseJson(bytes) : {});
}
