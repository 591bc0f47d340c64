import type { OutgoingHttpHeaders } from 'node:http';
import { finished } from 'node:stream';
import { describeError, log, tally } from '@godwit/runtime';
import { Catch, HttpException, type ArgumentsHost, type ExceptionFilter } from '@nestjs/common';
import type { FastifyReply, FastifyRequest } from 'fastify';
import { ApiError } from '../api/api-error.ts';

declare module 'fastify' {
  interface FastifyInstance {
    /** The reference page, which has an anchor for each error. */
    docsUrl: string;
  }
}

const faults = tally('godwit_rest_faults_total', 'REST calls that Godwit could not serve', 'status', ['500', '503']);

@Catch()
export class ErrorFilter implements ExceptionFilter {
  catch(error: unknown, host: ArgumentsHost): void {
    const http = host.switchToHttp();
    sendError(error, http.getRequest(), http.getResponse());
  }
}

export function sendError(error: unknown, request: FastifyRequest, reply: FastifyReply): void {
  const { status, type, code, name, message, param, details, retryAfterSeconds } =
    frameworkRefusal(error, request) ?? ApiError.from(error);
  if (status === 500 || status === 503) faults[status]++;
  if (status === 500) log.error({ request_id: request.id, stack: (error as Error).stack }, describeError(error));
  if (status === 503 || status === 429) reply.header('retry-after', retryAfterSeconds);
  if (status === 401) reply.header('www-authenticate', 'Bearer');
  const docUrl = `${request.server.docsUrl}#${name}`;
  const answer = { error: { type, code, name, message, doc_url: docUrl, request_id: request.id, param, details } };
  reply.header('x-request-id', request.id).status(status);
  if (request.raw.complete) void reply.send(answer);
  else sendDuringUpload(JSON.stringify(answer), request, reply);
}

/**
 * The whole answer goes out at once, but ends only when the rest of the upload has been thrown away, or has timed out.
 * Closing sooner would reset the connection, and a client that is still sending would lose the answer.
 */
function sendDuringUpload(json: string, request: FastifyRequest, reply: FastifyReply): void {
  reply
    .hijack()
    .removeHeader('connection')
    .type('application/json; charset=utf-8')
    .header('content-length', Buffer.byteLength(json));
  reply.raw.writeHead(reply.statusCode, reply.getHeaders() as OutgoingHttpHeaders).write(json);
  finished(request.raw.resume(), () => reply.raw.end());
}

/** What Fastify and Nest refuse before an operation is reached. */
function frameworkRefusal(error: unknown, request: FastifyRequest): ApiError | undefined {
  const status = error instanceof HttpException ? error.getStatus() : (error as { statusCode?: number }).statusCode;
  if (status === undefined || status >= 500) return undefined;
  if (status === 404) return new ApiError('NotFound', `There is no ${request.method} call at this path.`);
  return new ApiError('InvalidRequest', describeError(error));
}
