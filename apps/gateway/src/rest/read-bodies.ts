import type { FastifyInstance, FastifyRequest } from 'fastify';
import { ApiError } from '../api/api-error.ts';
import { BodyRoom, checkPieces, tooSlow, type Reservation } from '../api/body-room.ts';
import { bodyLimitOf } from '../api/operation.ts';

/** Each `STEP_BYTES` of a body have this long to arrive. */
const STEP_TIMEOUT_MS = 10_000;
const STEP_BYTES = 64 * 1024;

type Done = (error: Error | null, body?: Buffer) => void;

/** Every body is JSON, whatever its label says, and stays bytes until its operation reads it. */
export function readBodies(fastify: FastifyInstance): void {
  const room = new BodyRoom();
  fastify.removeAllContentTypeParsers();
  fastify.addContentTypeParser('*', (request, _payload, done) => {
    const { operation } = request.routeOptions.config;
    readBody(request, bodyLimitOf(operation), room.reserve(operation, request.grant?.caller.organizationId), done);
  });
}

/** The body keeps its `room` until its request is answered or given up. */
function readBody(request: FastifyRequest, limit: number, room: Reservation, done: Done): void {
  const { raw, response } = request;
  // It went away while its key was looked up, so nothing would tell us to give the room back.
  if (!response || raw.destroyed) return;

  const reserve = (bytes: number) =>
    bytes > limit
      ? new ApiError('PayloadTooLarge', `The body of this call may be at most ${limit} bytes.`)
      : room.growTo(bytes);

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
    const refusal = reserve(received) ?? checkPieces(chunks.length, received);
    if (refusal) finish(refusal);
  };
  const finish = (refusal?: ApiError) => {
    clearTimeout(timer);
    raw.off('data', onData).off('end', finish);
    const parts = chunks.splice(0);
    if (refusal) done(refusal);
    else done(null, parts.length === 1 ? parts[0] : Buffer.concat(parts, received));
  };

  // An answer that waits behind another on its connection is never closed when that connection dies; its request is.
  const release = () => {
    clearTimeout(timer);
    room.release();
  };
  response.on('close', release);
  if (!response.socket) raw.on('close', release);

  // A declared length is reserved whole, so that uploads do not all run out of room half-way.
  const refusal = reserve(Number(request.headers['content-length'] ?? 0));
  if (refusal) finish(refusal);
  else raw.on('data', onData).on('end', finish);
}
