import type { Socket } from 'node:net';
import { Client, type Dispatcher } from 'undici';

/** One open socket, with an undici client that speaks HTTP/1.1 on it, one request at a time. */
export class Connection {
  readonly openedAt = performance.now();
  private readonly client: Client;
  private handler?: Handler;

  constructor(
    readonly origin: string,
    private readonly socket: Socket,
  ) {
    this.client = new Client(origin, {
      allowH2: false,
      // The exchange has one deadline for everything.
      headersTimeout: 0,
      bodyTimeout: 0,
      keepAliveTimeout: IDLE_MS,
      keepAliveMaxTimeout: IDLE_MS,
      keepAliveTimeoutThreshold: 1000,
      // undici asks again only when the socket has closed. It stalls if it is answered at once.
      connect: (_, answer) => queueMicrotask(() => (socket.destroyed ? answer(hangUp(), null) : answer(null, socket))),
    });

    const read = socket.read.bind(socket);
    socket.read = (size) => {
      const chunk = read(size) as Buffer | null;
      if (chunk) this.handler?.onBytes(chunk);
      return chunk;
    };
  }

  get closed(): boolean {
    return this.socket.destroyed;
  }

  dispatch(options: Dispatcher.DispatchOptions, handler: Handler): void {
    this.handler = handler;
    this.client.dispatch(options, handler);
  }

  /** Lets go of the last request, and so of its body. */
  rest(): void {
    this.handler = undefined;
  }

  /** A request under way fails with `cause`. */
  close(cause: Error | null = null): void {
    this.client.destroy(cause, () => undefined);
    this.socket.destroy();
  }
}

/** Below the minute after which load balancers and NAT commonly forget a connection. */
const IDLE_MS = 30_000;

export interface Handler extends Dispatcher.DispatchHandler {
  /** Sees, and may change, what was read before undici parses it. */
  onBytes(chunk: Buffer): void;
}

/** Not undici's own `SocketError`, after which it would ask for a socket again, without end. */
function hangUp(): Error {
  return Object.assign(new Error('The connection has closed'), { code: 'ECONNRESET' });
}
