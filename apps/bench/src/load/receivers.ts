import { once } from 'node:events';
import { createServer, type AddressInfo, type Server, type Socket } from 'node:net';
import { createServer as createTlsServer } from 'node:tls';
import type { Certificate } from '@godwit/testing';
import type { Scenario } from '../scenarios.ts';
import { signature } from '../signature.ts';
import { headerPattern, HttpReader } from './http-reader.ts';
import type { Endpoint, Tally } from './tally.ts';

const OK = Buffer.from('HTTP/1.1 200 OK\r\ncontent-length: 0\r\n\r\n');
const REFUSAL = Buffer.from('HTTP/1.1 500 Internal Server Error\r\ncontent-length: 0\r\n\r\n');
const PLACE = /^POST \/webhooks\/(\d+) /;
const ID = headerPattern('webhook-id');
const TIMESTAMP = headerPattern('webhook-timestamp');
const SIGNATURE = headerPattern('webhook-signature');
/** Customers do not share an origin or its connections. Beyond this many, endpoints do, or files would run out. */
const MOST_SERVERS = 2500;
const HOSTS_PER_NETWORK = 250;

export type Behaviour = Pick<Scenario, 'answerAfterMs' | 'refusesFirst'> & { certificate?: Certificate };

/** The servers of a tally's endpoints. They check each request, and tell the tally. */
export class Receivers {
  private readonly keys: Buffer[] = [];
  private readonly servers: { server: Server; origin: Promise<string> }[] = [];
  private readonly sockets = new Set<Socket>();
  private readonly refused = new Set<number>();

  constructor(
    readonly tally: Tally,
    private readonly behaviour: Behaviour,
    private readonly fail: (error: unknown) => void,
  ) {}

  /** Answers the URL of the tally's endpoint at `index`. */
  async listen(index: number): Promise<string> {
    const nth = index % MOST_SERVERS;
    return `${await (this.servers[nth] ??= this.startServer(nth)).origin}/webhooks/${index}`;
  }

  trust(index: number, secret: string): void {
    this.keys[index] = Buffer.from(secret.slice('whsec_'.length), 'base64');
  }

  /** Ends the requests under way and any that follow, so that a stopping sender need not wait for a timeout. */
  hangUp(): void {
    for (const { server } of this.servers) server.maxConnections = 0;
    for (const socket of this.sockets) socket.destroy();
  }

  close(): void {
    this.hangUp();
    for (const { server } of this.servers) server.close();
  }

  private startServer(nth: number): { server: Server; origin: Promise<string> } {
    const { certificate } = this.behaviour;
    const serve = (socket: Socket) => this.serve(socket);
    const server = certificate
      ? createTlsServer({ ...certificate, noDelay: true }, serve)
      : createServer({ noDelay: true }, serve);
    const host = certificate
      ? '127.0.0.1'
      : `127.0.${Math.floor(nth / HOSTS_PER_NETWORK)}.${1 + (nth % HOSTS_PER_NETWORK)}`;
    const origin = once(server.listen({ host, port: 0, backlog: 4096 }), 'listening').then(
      () => `${certificate ? 'https' : 'http'}://${host}:${(server.address() as AddressInfo).port}`,
    );
    return { server, origin };
  }

  private serve(socket: Socket): void {
    const { answerAfterMs } = this.behaviour;
    const reader = new HttpReader((head, body) => {
      const answer = this.take(head, body);
      if (!answer) return;
      if (answerAfterMs === 0) socket.write(answer);
      else setTimeout(() => socket.write(answer), answerAfterMs);
    });
    this.sockets.add(socket);
    socket.on('close', () => this.sockets.delete(socket));
    // A sender may reset a connection. Should that lose a delivery, the tally shows it.
    socket.on('error', () => undefined);
    reader.follow(socket, this.fail);
  }

  private take(head: string, body: Buffer): Buffer | undefined {
    const index = Number(PLACE.exec(head)?.[1]);
    const [endpoint, key] = [this.tally.endpoints[index] as Endpoint, this.keys[index]];
    const id = ID.exec(head)?.[1] ?? '';
    if (!key || SIGNATURE.exec(head)?.[1] !== signature(key, id, TIMESTAMP.exec(head)?.[1] ?? '', body))
      throw new Error(`Event ${id} arrived with a bad signature.`);
    const eventNumber = this.tally.payloads.eventNumberIn(body);
    if (eventNumber === undefined) throw new Error(`Event ${id} arrived with a type or data that was not published.`);

    if (this.behaviour.refusesFirst && !this.refused.has(eventNumber)) {
      this.refused.add(eventNumber);
      return REFUSAL;
    }
    this.tally.arrive(endpoint, eventNumber, id, performance.now());
    if (endpoint.trouble) return endpoint.trouble === 'fail' ? REFUSAL : undefined;
    return OK;
  }
}
