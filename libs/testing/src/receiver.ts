import { once } from 'node:events';
import http, { type IncomingHttpHeaders, type IncomingMessage, type ServerResponse } from 'node:http';
import https from 'node:https';
import { isIPv6, type AddressInfo, type Socket } from 'node:net';
import type { Certificate } from './certificates.ts';

/** A real HTTP or HTTPS server on loopback, which records requests and answers 204 unless it is told otherwise. */
export async function startReceiver({ tls, host = '127.0.0.1' }: ReceiverOptions = {}): Promise<Receiver> {
  const server = tls ? https.createServer(tls) : http.createServer();
  await once(server.listen({ host, port: 0, backlog: 4096 }), 'listening');
  const { port } = server.address() as AddressInfo;
  return new Receiver(server, `${tls ? 'https' : 'http'}://${isIPv6(host) ? `[${host}]` : host}:${port}`, port);
}

export interface ReceiverOptions {
  tls?: Certificate;
  host?: string;
}

export interface ReceivedRequest {
  /** With the query, if any. */
  path: string;
  headers: IncomingHttpHeaders;
  body: Buffer;
  /** The `webhook-id`. */
  id: string;
  /** When the body was complete, in Unix milliseconds. */
  at: number;
}

type Reply = number | 'hang';

/** A function that returns no reply answers by itself. `nth` is 1 for the first request to its path. */
export type Script = Reply | ((request: ReceivedRequest, response: ServerResponse, nth: number) => unknown);

interface Route {
  script: Script;
  requests: ReceivedRequest[];
  underWay: number;
  peak: number;
}

export class Receiver {
  readonly requests: ReceivedRequest[] = [];
  /** How many connections it has accepted so far. */
  connections = 0;
  private readonly sockets = new Set<Socket>();
  private readonly routes = new Map<string, Route>();

  constructor(
    private readonly server: http.Server,
    private readonly origin: string,
    readonly port: number,
  ) {
    // Idle connections are the sender's to close, so that counts of them do not depend on the machine's speed.
    server.keepAliveTimeout = 0;
    server.on('request', (request, response) => this.receive(request, response));
    server.on('connection', (socket) => {
      this.connections++;
      this.sockets.add(socket.once('close', () => this.sockets.delete(socket)));
    });
  }

  get openConnections(): number {
    return this.sockets.size;
  }

  url(path = '/'): string {
    return this.origin + path;
  }

  requestsTo(path: string): ReceivedRequest[] {
    return [...this.route(path).requests];
  }

  answer(path: string, script: Script): void {
    this.route(path).script = script;
  }

  /** The most requests to this path that were unanswered at one time. */
  peakConcurrency(path: string): number {
    return this.route(path).peak;
  }

  async close(): Promise<void> {
    const closed = new Promise((resolve) => this.server.close(resolve));
    for (const socket of this.sockets) socket.destroy();
    await closed;
  }

  private route(path: string): Route {
    const route = this.routes.get(path) ?? { script: 204, requests: [], underWay: 0, peak: 0 };
    this.routes.set(path, route);
    return route;
  }

  private receive(message: IncomingMessage, response: ServerResponse): void {
    const { url: path = '/', headers } = message;
    const route = this.route(path);
    route.peak = Math.max(route.peak, ++route.underWay);
    response.once('close', () => route.underWay--);

    const chunks: Buffer[] = [];
    message.on('data', (chunk: Buffer) => chunks.push(chunk));
    message.once('end', () => {
      const id = String(headers['webhook-id'] ?? '');
      const request = { path, headers, body: Buffer.concat(chunks), id, at: Date.now() };
      this.requests.push(request);
      void play(route.script, request, response, route.requests.push(request));
    });
  }
}

async function play(script: Script, request: ReceivedRequest, response: ServerResponse, nth: number): Promise<void> {
  const reply = typeof script === 'function' ? await script(request, response, nth) : script;
  if (typeof reply === 'number') response.writeHead(reply).end();
}
