import type { Readable } from 'node:stream';
import { setImmediate } from 'node:timers/promises';

/**
 * Yields whatever has arrived since the last batch was taken. A stream is paused while a full batch waits, so at most
 * two are in memory. It ends with the stream, or at once when `signal` aborts.
 */
export async function* gather(
  stream: Readable,
  most: { messages: number; bytes: number },
  signal: AbortSignal,
): AsyncGenerator<Buffer[]> {
  const waiting: Buffer[] = [];
  let bytes = 0;
  let news = Promise.withResolvers<undefined>();
  const wake = () => news.resolve(undefined);
  stream.on('end', wake).on('data', (message: Buffer) => {
    bytes += message.length;
    if (waiting.push(message) >= most.messages || bytes >= most.bytes) stream.pause();
    if (waiting.length === 1) wake();
  });
  signal.addEventListener('abort', wake);

  while (!signal.aborted) {
    if (waiting.length > 0) {
      bytes = 0;
      stream.resume();
      yield waiting.splice(0);
    } else if (stream.readableEnded) {
      return;
    } else {
      await (news = Promise.withResolvers()).promise;
      // Messages that came in one packet are handed over one by one.
      await setImmediate();
    }
  }
}
