import { newId } from '@godwit/contracts';
import { FastifyAdapter } from '@nestjs/platform-fastify';
import { sendError } from './error.filter.ts';

/** For a whole request to arrive. */
const REQUEST_TIMEOUT_MS = 30_000;
const HEADERS_TIMEOUT_MS = 10_000;
/** Longer than any publishing call takes. */
const STOP_GRACE_MS = 8000;

export function newHttpAdapter(): FastifyAdapter {
  const adapter = new FastifyAdapter({
    skipMiddie: true,
    requestTimeout: REQUEST_TIMEOUT_MS,
    http: { headersTimeout: HEADERS_TIMEOUT_MS, connectionsCheckingInterval: 1000 },
    routerOptions: { ignoreTrailingSlash: true, maxParamLength: 1024 },
    return503OnClosing: false,
    genReqId: () => newId('req'),
    frameworkErrors: sendError,
  });
  // A closing server no longer applies its timeouts, so one stalled client would keep it from stopping.
  const fastify = adapter.getInstance();
  fastify.addHook('preClose', (done) => {
    setTimeout(() => fastify.server.closeAllConnections(), STOP_GRACE_MS).unref();
    done();
  });
  return adapter;
}
