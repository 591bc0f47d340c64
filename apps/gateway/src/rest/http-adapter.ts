import { newId } from '@godwit/contracts';
import { keyMatcher, required, type Settings } from '@godwit/runtime';
import { FastifyAdapter } from '@nestjs/platform-fastify';
import type { FastifyRequest } from 'fastify';
import { ApiError } from '../api/api-error.ts';
import { sendError } from './error.filter.ts';

const BODY_LIMIT = 64 * 1024;
/** For a whole request to arrive. */
const REQUEST_TIMEOUT_MS = 30_000;

export function newHttpAdapter(settings: Settings): FastifyAdapter {
  const isAdminKey = keyMatcher(required(settings, 'adminKey'));
  const adapter = new FastifyAdapter({
    skipMiddie: true,
    bodyLimit: BODY_LIMIT,
    requestTimeout: REQUEST_TIMEOUT_MS,
    http: { connectionsCheckingInterval: 2000 },
    routerOptions: { ignoreTrailingSlash: true, maxParamLength: 1024 },
    return503OnClosing: false,
    genReqId: () => newId('req'),
    frameworkErrors: sendError,
  });
  const fastify = adapter.getInstance();

  // Every body is JSON, whatever its label says, and stays bytes until its operation reads it.
  fastify.removeAllContentTypeParsers();
  fastify.addContentTypeParser('*', { parseAs: 'buffer' }, (_request, body, done) => done(null, body));
  fastify.addHook('onRoute', (route) => {
    route.bodyLimit = route.config?.operation?.rawBodyLimit ?? BODY_LIMIT;
  });

  // A hook, where a Nest guard would run only after a stranger's whole body had been read.
  fastify.addHook('onRequest', (request, reply, done) => {
    reply.header('x-request-id', request.id);
    if (request.routeOptions.config.operation?.access === 'public' || isAdminKey(keyOf(request))) done();
    else
      sendError(
        new ApiError('Unauthorized', 'Send a valid key in the header "Authorization: Bearer KEY".'),
        request,
        reply,
      );
  });
  return adapter;
}

function keyOf({ headers }: FastifyRequest): string {
  return /^bearer +(\S+)$/i.exec(headers.authorization ?? '')?.[1] ?? '';
}
