import type { FastifyInstance, FastifyRequest } from 'fastify';
import { Allowance } from '../api/allowance.ts';
import { ApiError } from '../api/api-error.ts';
import { bodyLimitOf } from '../api/operation.ts';

const MIB = 1024 * 1024;
/** Each `STEP_BYTES` of a body have this long to arrive. */
const STEP_TIMEOUT_MS = 10_000;
const STEP_BYTES = 64 * 1024;

type Done = (error: Error | null, body?: Buffer) => void;

/** Every body is JSON, whatever its label says, and stays bytes until its operation reads it. */
export function readBodies(fastify: FastifyInstance): void {
  // Batches leave room for single events, and no customer can take the room of either, or of another customer.
  const events = new Allowance(80 * MIB, 64 * MIB);
  const others = new Allowance(32 * MIB, 4 * MIB);
  fastify.removeAllContentTypeParsers();
  fastify.addContentTypeParser('*', (request, _payload, done) => {
    const { operation } = request.routeOptions.config;
    const limit = bodyLimitOf(operation);
    if (operation?.publishes) readBody(request, limit, events, operation.name, done);
    else readBody(request, limit, others, request.grant?.caller.organizationId ?? '', done);
  });
}

/** The body counts against `allowance` until its request is answered or given up. */
function readBody(request: FastifyRequest, limit: number, allowance: Allowance, holder: string, done: Done): void {
  const { raw, response } = request;
  // It went away while its key was looked up, so nothing would tell us to give the room back.
  if (!response || raw.destroyed) return;

  let reserved = 0;
  const reserve = (bytes: number): ApiError | undefined => {
    if (bytes <= reserved) return undefined;
    if (bytes > limit) return new ApiError('PayloadTooLarge', `The body of this call may be at most ${limit} bytes.`);
    if (!allowance.take(holder, bytes - reserved))
      return new ApiError('ServiceUnavailable', 'Too many uploads are under way at the moment. Try again shortly.');
    reserved = bytes;
    return undefined;
  };

  const chunks: Buffer[] = [];
  let [received, receivedAtStep] = [0, 0];
  const timer = setTimeout(() => finish(tooSlow()), STEP_TIMEOUT_MS);
  const onData = (chunk: Buffer) => {
    chunks.push(chunk);
    received += chunk.length;
    if (received - receivedAtStep >= STEP_BYTES) {
      receivedAtStep = received;
      timer.refresh();
    }
    const refusal = reserve(received) ?? (chunks.length > 1024 + received / 64 ? tooSlow() : undefined);
    if (refusal) finish(refusal);
  };
  const finish = (refusal?: ApiError) => {
    clearTimeout(timer);
    raw.off('data', onData).off('end', finish);
    const parts = chunks.splice(0);
    if (refusal) done(refusal);
    else done(null, Buffer.concat(parts, received));
  };

  // An answer that waits behind another on its connection is never closed when that connection dies; its request is.
  const release = () => {
    clearTimeout(timer);
    allowance.giveBack(holder, reserved);
    reserved = 0;
  };
  response.on('close', release);
  if (!response.socket) raw.on('close', release);

  // A declared length is reserved whole, so that uploads do not all run out of room half-way.
  const refusal = reserve(Number(request.headers['content-length'] ?? 0));
  if (refusal) finish(refusal);
  else raw.on('data', onData).on('end', finish);
}

/** Also for a body in so many tiny pieces that they would take far more memory than their bytes. */
function tooSlow(): ApiError {
  return new ApiError('InvalidRequest', 'The body arrived too slowly, or in too many small pieces.');
}
