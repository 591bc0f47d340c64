import { newId } from '@godwit/contracts';
import { FastifyAdapter } from '@nestjs/platform-fastify';
import { sendError } from './error.filter.ts';

/** For a whole request to arrive. */
const REQUEST_TIMEOUT_MS = 30_000;
const HEADERS_TIMEOUT_MS = 10_000;

export function newHttpAdapter(): FastifyAdapter {
  return new FastifyAdapter({
    skipMiddie: true,
    requestTimeout: REQUEST_TIMEOUT_MS,
    http: { headersTimeout: HEADERS_TIMEOUT_MS, connectionsCheckingInterval: 1000 },
    routerOptions: { ignoreTrailingSlash: true, maxParamLength: 1024 },
    return503OnClosing: false,
    genReqId: () => newId('req'),
    frameworkErrors: sendError,
  });
}
