import {
  applyDecorators,
  createParamDecorator,
  HttpCode,
  RequestMapping,
  RequestMethod,
  UseInterceptors,
} from '@nestjs/common';
import { RouteConfig } from '@nestjs/platform-fastify';
import { checkCall } from '../api/check-call.ts';
import type { Operation } from '../api/operation.ts';
import { parseJson } from '../api/validate.ts';
import { CallInterceptor } from './call.interceptor.ts';
import { admitted, type ApiRequest } from './request.ts';

/** Serves `operation` with this controller method. */
export function Route(operation: Operation): MethodDecorator {
  return applyDecorators(
    RequestMapping({ path: operation.path, method: RequestMethod[operation.method] }),
    HttpCode(operation.status),
    RouteConfig({ operation }),
    ...(operation.access === 'public' || operation.publishes ? [] : [UseInterceptors(CallInterceptor)]),
  );
}

/** The request, checked against its operation. */
export const Call = createParamDecorator((_data, context) => {
  const request = context.switchToHttp().getRequest<ApiRequest>();
  const { operation, grant, bytes, idempotencyKey } = admitted(request);
  const { params, query } = request;
  return checkCall(operation, grant, { params, query, body: bodyOf(operation, bytes), idempotencyKey });
});

function bodyOf({ body, rawBodyLimit }: Operation, bytes: Buffer): unknown {
  if (rawBodyLimit) return bytes;
  return body && bytes.length > 0 ? parseJson(bytes) : {};
}
