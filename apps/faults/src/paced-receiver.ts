import { once } from 'node:events';
import { createServer, type ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';

const TICK_MS = 5;
/** Capacity that went unused for longer is gone. */
const BURST_MS = 100;

/** Hangs until it recovers, and then answers at a set pace. It keeps one byte for each event, numbered by `data.n`. */
export class PacedReceiver implements AsyncDisposable {
  delivered = 0;
  repeats = 0;
  private readonly seen: Uint8Array;
  private readonly waiting: { n: number; response: ServerResponse }[] = [];
  private answering: NodeJS.Timeout | undefined;
  private readonly server = createServer((request, response) => {
    if (!this.answering) return;
    let body = '';
    request.on('data', (chunk: Buffer) => (body += chunk.toString()));
    request.on('end', () => this.waiting.push({ n: (JSON.parse(body) as { data: { n: number } }).data.n, response }));
  });

  private constructor(events: number) {
    this.seen = new Uint8Array(events);
  }

  static async start(events: number): Promise<PacedReceiver> {
    const receiver = new PacedReceiver(events);
    await once(receiver.server.listen({ host: '127.0.0.1', port: 0, backlog: 4096 }), 'listening');
    return receiver;
  }

  get url(): string {
    return `http://127.0.0.1:${(this.server.address() as AddressInfo).port}/`;
  }

  recover(perSecond: number): void {
    let busyUntil = performance.now();
    this.answering = setInterval(() => {
      const now = performance.now();
      busyUntil = Math.max(busyUntil, now - BURST_MS);
      for (const { n, response } of this.waiting.splice(0, ((now - busyUntil) * perSecond) / 1000)) {
        busyUntil += 1000 / perSecond;
        if (this.seen[n]) this.repeats++;
        else this.delivered++;
        this.seen[n] = 1;
        response.writeHead(204).end();
      }
    }, TICK_MS);
  }

  async [Symbol.asyncDispose](): Promise<void> {
    clearInterval(this.answering);
    this.server.closeAllConnections();
    await this.server[Symbol.asyncDispose]();
  }
}
