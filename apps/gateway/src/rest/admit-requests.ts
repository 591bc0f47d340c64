import type { FastifyInstance } from 'fastify';
import type { Access } from '../access/access.ts';
import type { Grant } from '../access/caller.ts';
import type { Guarded } from '../access/permissions.ts';
import { sendError } from './error.filter.ts';
import { readBodies } from './read-bodies.ts';

const unknownPath: Guarded = { access: 'any-key', method: 'GET' };
const openFile: Guarded = { access: 'public', method: 'GET' };
const undeclared: Guarded = { access: 'operator', method: 'GET' };

/** Checks the key, and then reads the body. A Nest guard would run only after a stranger's whole body had been read. */
export function admitRequests(fastify: FastifyInstance, access: Access): void {
  readBodies(fastify);
  fastify.decorateRequest('grant', null);
  fastify.decorateRequest('response', null);
  fastify.addHook('onRequest', (request, reply, done) => {
    reply.header('x-request-id', request.id);
    const { operation, open } = request.routeOptions.config;
    const call = operation ?? (open ? openFile : request.is404 ? unknownPath : undeclared);
    const refuse = (error: unknown) => sendError(error, request, reply);
    const admit = (grant: Grant | null) => {
      request.grant = grant;
      request.response = reply.raw;
      done();
    };

    const { authorization, 'x-organization-id': organization } = request.headers;
    let grant;
    try {
      grant = call.access === 'public' ? null : access.grant(authorization, organization as string | undefined, call);
    } catch (error) {
      refuse(error);
      return;
    }
    if (grant instanceof Promise) grant.then(admit, refuse);
    else admit(grant);
  });
}
