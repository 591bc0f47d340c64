import { once } from 'node:events';
import { createServer, type AddressInfo, type Socket } from 'node:net';
import { firstLine, HttpReader } from '../load/http-reader.ts';
import { LOOPBACK } from '../loopback.ts';

const OK = Buffer.from('HTTP/1.1 200 OK\r\ncontent-length: 0\r\n\r\n');
const FAILURE = Buffer.from('HTTP/1.1 500 Internal Server Error\r\ncontent-length: 12\r\n\r\nOut of order');

/** In an event's data, this makes every receiver fail. */
export const POISON = 'poison';

/** The receivers of all endpoints, on one port. An endpoint's path says how it behaves. */
export class Customers implements Disposable {
  /** Without those to the slow endpoint, which never end. */
  requests = 0;
  /** Set while the broken endpoint works, and called for each of its requests. */
  whileRepaired?: () => void;
  private readonly server = createServer({ noDelay: true }, (socket) => this.serve(socket));

  constructor(private readonly fail: (error: unknown) => void) {}

  get port(): number {
    return (this.server.address() as AddressInfo).port;
  }

  async listen(port: number): Promise<void> {
    await once(this.server.listen(port, LOOPBACK), 'listening');
  }

  urlOf(name: string): string {
    return `http://${LOOPBACK}:${this.port}/${name}`;
  }

  [Symbol.dispose](): void {
    this.server.close();
  }

  private serve(socket: Socket): void {
    socket.on('error', () => undefined);
    new HttpReader((head, body) => {
      const path = firstLine(head).split(' ')[1];
      if (path !== '/slow') this.requests++;
      if (path === '/broken') this.whileRepaired?.();
      const fails = path === '/broken' ? !this.whileRepaired : body.includes(POISON);
      socket.write(fails ? FAILURE : OK);
    }).follow(socket, this.fail);
  }
}
