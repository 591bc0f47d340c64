import type { ServerResponse } from 'node:http';
import type { FastifyRequest } from 'fastify';
import type { Grant } from '../access/caller.ts';
import type { Operation } from '../api/operation.ts';

declare module 'fastify' {
  interface FastifyContextConfig {
    operation?: Operation;
    /** A file that needs no key, and is no call of the API. */
    open?: boolean;
  }
  interface FastifyRequest {
    /** Null on a public route. */
    grant: Grant | null;
    /** For the body's reader, which Fastify gives no reply. */
    response: ServerResponse | null;
  }
}

export type ApiRequest = FastifyRequest<{ Body?: Buffer; Params: Record<string, string> }>;

interface Admitted {
  operation: Operation;
  grant: Grant;
  bytes: Buffer;
  idempotencyKey: string | undefined;
}

const NO_BYTES = Buffer.alloc(0);

/** The parts of a request whose key was accepted. */
export function admitted({ routeOptions, grant, body, headers }: ApiRequest): Admitted {
  const { operation } = routeOptions.config;
  if (!operation || !grant) throw new Error('Only an operation that needs a key has a call.');
  const idempotencyKey = headers['idempotency-key'] as string | undefined;
  return { operation, grant, bytes: body ?? NO_BYTES, idempotencyKey };
}
