import { describeError, log } from '@godwit/runtime';
import { Catch, HttpException, type ArgumentsHost, type ExceptionFilter } from '@nestjs/common';
import type { FastifyReply, FastifyRequest } from 'fastify';
import { ApiError } from '../api/api-error.ts';

const DOC_URL = 'docs/api.md#errors';

@Catch()
export class ErrorFilter implements ExceptionFilter {
  catch(error: unknown, host: ArgumentsHost): void {
    const http = host.switchToHttp();
    sendError(error, http.getRequest(), http.getResponse());
  }
}

export function sendError(error: unknown, request: FastifyRequest, reply: FastifyReply): void {
  const { status, type, code, name, message, param, details } =
    frameworkRefusal(error, request) ?? ApiError.from(error);
  if (status === 500) log.error({ request_id: request.id, stack: (error as Error).stack }, describeError(error));
  if (status === 503 || status === 429) reply.header('retry-after', '1');
  if (status === 401) reply.header('www-authenticate', 'Bearer');
  void reply
    .header('x-request-id', request.id)
    .status(status)
    .send({ error: { type, code, name, message, doc_url: DOC_URL, request_id: request.id, param, details } });
}

/** What Fastify and Nest refuse before an operation is reached. */
function frameworkRefusal(error: unknown, request: FastifyRequest): ApiError | undefined {
  const status = error instanceof HttpException ? error.getStatus() : (error as { statusCode?: number }).statusCode;
  if (status === undefined || status >= 500) return undefined;
  if (status === 404) return new ApiError('NotFound', `There is no ${request.method} call at this path.`);
  if (status === 413) {
    return new ApiError(
      'PayloadTooLarge',
      `The body of this call may be at most ${request.routeOptions.bodyLimit} bytes.`,
    );
  }
  return new ApiError('InvalidRequest', describeError(error));
}
