import {
  ServerInterceptingCall,
  type Metadata,
  type ServerInterceptingCallInterface,
  type ServerInterceptor,
} from '@grpc/grpc-js';
import { Allowance } from '../api/allowance.ts';
import { ApiError } from '../api/api-error.ts';
import { BodyRoom, checkPieces, tooSlow, type Reservation } from '../api/body-room.ts';
import { bodyLimitOf } from '../api/operation.ts';
import { publishEventBatch } from '../publishing/event.operations.ts';
import type { Bridge } from './bridge.ts';
import type { Rpc } from './rpcs.ts';
import { newAnswerMetadata, statusOf, stoppingError } from './status.ts';

const REQUEST_TIMEOUT_MS = 30_000;
const KEY_CHECK_INTERVAL_MS = 1000;
/** Of streams, and of batches: each can hold many megabytes. */
const MOST_LARGE_CALLS = 32;
const KEYLESS_MESSAGE_BYTES = 4096;
/** Reflection answers each message whether or not the client reads. */
const MOST_KEYLESS_MESSAGES = 200;

/** Checks a call's key before any of its messages is read, and bounds what the call can hold. */
export function admitCalls(bridge: Bridge, stopping: AbortSignal): ServerInterceptor {
  const rpcs = new Map(bridge.rpcs.map((rpc) => [rpc.path, rpc]));
  const largeCalls = new Allowance(Infinity, MOST_LARGE_CALLS);
  const room = new BodyRoom();
  return ({ path }, call) => {
    const rpc = rpcs.get(path);
    return rpc ? admitWithKey(call, rpc, bridge, largeCalls, room) : admitKeyless(call, stopping);
  };
}

function admitWithKey(
  call: ServerInterceptingCallInterface,
  rpc: Rpc,
  bridge: Bridge,
  largeCalls: Allowance,
  room: BodyRoom,
): ServerInterceptingCall {
  // With a margin, so that a message that is a little too large gets Godwit's error, and does not end a stream.
  limitMessages(call, bodyLimitOf(rpc.operation) + 64 * 1024);
  const timer = rpc.streams ? undefined : setTimeout(() => refuse(call, tooSlow()), REQUEST_TIMEOUT_MS);
  let [held, ended] = [false, false];
  let reservation: Reservation | undefined;
  let keyCheck: NodeJS.Timeout | undefined;
  const end = () => {
    ended = true;
    clearTimeout(timer);
    clearInterval(keyCheck);
    reservation?.release();
    if (held) largeCalls.giveBack(rpc.path, 1);
    held = false;
  };
  // A client that neither sends nor reads would otherwise keep its place for ever, after its key was revoked.
  const checkKey = (metadata: Metadata) =>
    bridge.grant(rpc, metadata).catch((error: unknown) => {
      end();
      refuse(call, error);
    });
  const admit = async (metadata: Metadata) => {
    const { caller } = await bridge.grant(rpc, metadata);
    if (ended) return;
    if (!rpc.streams) reserveMessage(call, (reservation = room.reserve(rpc.operation, caller.organizationId)));
    if (!rpc.streams && rpc.operation !== publishEventBatch) return;
    held = largeCalls.take(rpc.path, 1);
    if (!held) throw new ApiError('TooManyRequests', `At most ${MOST_LARGE_CALLS} such calls may be open at once.`);
    keyCheck = setInterval(() => void checkKey(metadata), KEY_CHECK_INTERVAL_MS);
  };
  return new ServerInterceptingCall(call, {
    start: (start) =>
      start({
        onReceiveMetadata(metadata, next) {
          admit(metadata).then(
            () => ended || next(metadata),
            (error: unknown) => refuse(call, error),
          );
        },
        onReceiveHalfClose(next) {
          clearTimeout(timer);
          next();
        },
        // grpc-js reports every end of a call this way.
        onCancel: end,
      }),
  });
}

/** Health and reflection. Their streams can stay open for ever, which would hold up a stop. */
function admitKeyless(call: ServerInterceptingCallInterface, stopping: AbortSignal): ServerInterceptingCall {
  limitMessages(call, KEYLESS_MESSAGE_BYTES);
  const stop = () => refuse(call, stoppingError());
  let messages = 0;
  return new ServerInterceptingCall(call, {
    start(start) {
      stopping.addEventListener('abort', stop);
      start({
        onReceiveMessage(message, next) {
          if (++messages <= MOST_KEYLESS_MESSAGES) next(message);
          else refuse(call, new ApiError('TooManyRequests', 'This stream has asked enough. Open another.'));
        },
        onCancel: () => stopping.removeEventListener('abort', stop),
      });
    },
  });
}

/** The private parts of a grpc-js call that read its messages. */
interface Reading {
  maxReceiveMessageSize: number;
  decoder: { maxReadMessageLength: number; readMessageSize: number; write(piece: Buffer): Buffer[] };
}

/** grpc-js has only one limit for a whole server. */
function limitMessages(call: ServerInterceptingCallInterface, bytes: number): void {
  const inner = call as unknown as Reading;
  inner.maxReceiveMessageSize = inner.decoder.maxReadMessageLength = bytes;
}

/** grpc-js gathers each message whole before it tells anyone, and does so for any number of calls at once. */
function reserveMessage(call: ServerInterceptingCallInterface, room: Reservation): void {
  const { decoder } = call as unknown as Reading;
  const write = decoder.write.bind(decoder);
  let [pieces, bytes] = [0, 0];
  decoder.write = (piece) => {
    const messages = write(piece);
    const refusal = room.growTo(decoder.readMessageSize) ?? checkPieces(++pieces, (bytes += piece.length));
    if (!refusal) return messages;
    refuse(call, refusal);
    return [];
  };
}

function refuse(call: ServerInterceptingCallInterface, error: unknown): void {
  call.sendStatus(statusOf(error, newAnswerMetadata()));
}
