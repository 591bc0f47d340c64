import {
  ServerInterceptingCall,
  type Metadata,
  type ServerInterceptingCallInterface,
  type ServerInterceptor,
} from '@grpc/grpc-js';
import { Allowance } from '../api/allowance.ts';
import { ApiError } from '../api/api-error.ts';
import { bodyLimitOf } from '../api/operation.ts';
import { publishEventBatch } from '../publishing/event.operations.ts';
import type { Bridge } from './bridge.ts';
import type { Rpc } from './rpcs.ts';
import { newAnswerMetadata, statusOf, stoppingError } from './status.ts';

const REQUEST_TIMEOUT_MS = 30_000;
/** Of streams, and of batches: each can hold many megabytes. */
const MOST_LARGE_CALLS = 32;
const KEYLESS_MESSAGE_BYTES = 4096;
/** Reflection answers each message whether or not the client reads. */
const MOST_KEYLESS_MESSAGES = 200;

/** Checks a call's key before any of its messages is read, and bounds what the call can hold. */
export function admitCalls(bridge: Bridge, stopping: AbortSignal): ServerInterceptor {
  const rpcs = new Map(bridge.rpcs.map((rpc) => [rpc.path, rpc]));
  const largeCalls = new Allowance(Infinity, MOST_LARGE_CALLS);
  return ({ path }, call) => {
    const rpc = rpcs.get(path);
    return rpc ? admitWithKey(call, rpc, bridge, largeCalls) : admitKeyless(call, stopping);
  };
}

function admitWithKey(
  call: ServerInterceptingCallInterface,
  rpc: Rpc,
  bridge: Bridge,
  largeCalls: Allowance,
): ServerInterceptingCall {
  // With a margin, so that a message that is a little too large gets Godwit's error, and does not end a stream.
  limitMessages(call, bodyLimitOf(rpc.operation) + 64 * 1024);
  const timer = rpc.streams ? undefined : setTimeout(() => refuse(call, tooSlow()), REQUEST_TIMEOUT_MS);
  let [held, ended] = [false, false];
  const admit = async (metadata: Metadata) => {
    await bridge.grant(rpc, metadata);
    if (ended || !(rpc.streams || rpc.operation === publishEventBatch)) return;
    held = largeCalls.take(rpc.path, 1);
    if (!held) throw new ApiError('TooManyRequests', `At most ${MOST_LARGE_CALLS} such calls may be open at once.`);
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
        onCancel() {
          ended = true;
          clearTimeout(timer);
          if (held) largeCalls.giveBack(rpc.path, 1);
        },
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

/** grpc-js has only one limit for a whole server, so this sets the two private fields that hold it for a call. */
function limitMessages(call: ServerInterceptingCallInterface, bytes: number): void {
  const inner = call as unknown as { maxReceiveMessageSize: number; decoder: { maxReadMessageLength: number } };
  inner.maxReceiveMessageSize = inner.decoder.maxReadMessageLength = bytes;
}

function refuse(call: ServerInterceptingCallInterface, error: unknown): void {
  call.sendStatus(statusOf(error, newAnswerMetadata()));
}

function tooSlow(): ApiError {
  return new ApiError('InvalidRequest', 'The message arrived too slowly.');
}
