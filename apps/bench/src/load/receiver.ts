import { once } from 'node:events';
import { createServer, type AddressInfo, type Socket } from 'node:net';
import { LOOPBACK } from '../loopback.ts';
import { signature } from '../signature.ts';
import { headerPattern, HttpReader } from './http-reader.ts';
import { eventNumberIn } from './payloads.ts';
import type { Endpoint, Tally } from './tally.ts';

const OK = Buffer.from('HTTP/1.1 200 OK\r\ncontent-length: 0\r\n\r\n');
const ID = headerPattern('webhook-id');
const TIMESTAMP = headerPattern('webhook-timestamp');
const SIGNATURE = headerPattern('webhook-signature');

/** One endpoint's server. Each has its own port, as customers do not share an origin or its connections. */
export class Receiver {
  private key: Buffer = Buffer.alloc(0);
  private readonly server = createServer({ noDelay: true }, (socket) => this.serve(socket));
  private readonly sockets = new Set<Socket>();

  constructor(
    readonly endpoint: Endpoint,
    private readonly tally: Tally,
    private readonly answerAfterMs: number,
    private readonly fail: (error: unknown) => void,
  ) {}

  /** Answers the endpoint's URL. */
  async listen(): Promise<string> {
    await once(this.server.listen(0, LOOPBACK), 'listening');
    return `http://${LOOPBACK}:${(this.server.address() as AddressInfo).port}/webhooks`;
  }

  trust(secret: string): void {
    this.key = Buffer.from(secret.slice('whsec_'.length), 'base64');
  }

  /** Ends the requests under way and any that follow, so that a stopping sender need not wait for a timeout. */
  hangUp(): void {
    this.server.maxConnections = 0;
    for (const socket of this.sockets) socket.destroy();
  }

  close(): void {
    this.hangUp();
    this.server.close();
  }

  private serve(socket: Socket): void {
    const reader = new HttpReader((head, body) => {
      this.check(head, body);
      if (this.endpoint.hanging) return;
      if (this.answerAfterMs === 0) socket.write(OK);
      else setTimeout(() => socket.write(OK), this.answerAfterMs);
    });
    this.sockets.add(socket);
    socket.on('close', () => this.sockets.delete(socket));
    // A sender may reset a connection. Should that lose a delivery, the tally shows it.
    socket.on('error', () => undefined);
    reader.follow(socket, this.fail);
  }

  private check(head: string, body: Buffer): void {
    const id = ID.exec(head)?.[1] ?? '';
    if (SIGNATURE.exec(head)?.[1] !== signature(this.key, id, TIMESTAMP.exec(head)?.[1] ?? '', body)) {
      throw new Error(`Event ${id} arrived with a bad signature.`);
    }
    const eventNumber = eventNumberIn(body);
    if (eventNumber === undefined) throw new Error(`Event ${id} arrived with a type or data that was not published.`);
    this.tally.arrive(this.endpoint, eventNumber, id, performance.now());
  }
}
