import { once } from 'node:events';
import type { ServerDuplexStream } from '@grpc/grpc-js';
import type { Grant } from '../access/caller.ts';
import { ApiError } from '../api/api-error.ts';
import type { Operation } from '../api/operation.ts';
import { MAX_BATCH_EVENTS, MAX_EVENT_BYTES, publishEvent, publishEventBatch } from '../publishing/event.operations.ts';
import { textOf, type Bridge } from './bridge.ts';
import { gather } from './gather.ts';
import type { Fields } from './json-form.ts';
import { readRequest } from './read-request.ts';
import type { Rpc } from './rpcs.ts';
import { newAnswerMetadata, statusOf, stoppingError } from './status.ts';

const FULL_BATCH = { messages: MAX_BATCH_EVENTS, bytes: MAX_EVENT_BYTES };
/** What an event's own fault can be. Anything else would also stop the events after it. */
const EVENT_FAULTS = [400, 409, 413, 422];

type Result = { id: unknown } | { error: Pick<ApiError, 'name' | 'code' | 'message' | 'param'> };

/** Stores one batch at a time, which keeps the order, while the next one gathers. */
export async function serveEventStream(
  call: ServerDuplexStream<Buffer, { results: Result[] }>,
  rpc: Rpc,
  bridge: Bridge,
  stopping: AbortSignal,
): Promise<void> {
  const cancelled = new AbortController();
  call.once('cancelled', () => cancelled.abort());
  const over = AbortSignal.any([cancelled.signal, stopping]);
  try {
    if (textOf(call.metadata, 'idempotency-key') !== undefined)
      throw ApiError.invalid('Idempotency-Key', 'does not apply to a stream: give each event an id');
    for await (const messages of gather(call, FULL_BATCH, over)) {
      // Asked again for each batch, so that revoking a key ends its streams.
      const results = await publish(messages, rpc, bridge, await bridge.grant(rpc, call.metadata));
      if (!call.cancelled && !call.write({ results })) await once(call, 'drain', { signal: over });
    }
    over.throwIfAborted();
    call.end();
  } catch (error) {
    if (!call.cancelled) call.emit('error', statusOf(stopping.aborted ? stoppingError() : error, newAnswerMetadata()));
  }
}

async function publish(messages: Buffer[], rpc: Rpc, bridge: Bridge, grant: Grant): Promise<Result[]> {
  const invoke = (operation: Operation, body: Fields) =>
    bridge.invoke(operation, grant, { params: {}, query: {}, body, idempotencyKey: undefined });
  try {
    const answer = await invoke(publishEventBatch, { events: messages.map((bytes) => readRequest(rpc, bytes)) });
    return (answer?.ids as string[]).map((id) => ({ id }));
  } catch (error) {
    if (!isEventFault(error)) throw error;
  }

  // Nothing of a refused batch is stored, so each event can try alone.
  return Promise.all(
    messages.map(async (bytes) => {
      try {
        return { id: (await invoke(publishEvent, readRequest(rpc, bytes)))?.id };
      } catch (error) {
        if (!isEventFault(error)) throw error;
        return { error: { name: error.name, code: error.code, message: error.message, param: error.param } };
      }
    }),
  );
}

function isEventFault(error: unknown): error is ApiError {
  return error instanceof ApiError && EVENT_FAULTS.includes(error.status);
}
