import { connect, type Socket } from 'node:net';
import { firstLine, HttpReader } from '../load/http-reader.ts';
import { dataOf, EVENT_TYPE } from '../load/payloads.ts';
import { LOOPBACK } from '../loopback.ts';
import { signature } from '../signature.ts';

const CONNECTIONS = 128;

/** Stands in for a sender: each connection sends a new signed event as soon as its last is acknowledged. */
export class Deliverer implements Disposable {
  sent = 0;
  acknowledged = 0;
  private sending = true;
  private readonly sockets: Socket[];

  constructor(
    port: number,
    private readonly key: Buffer,
    fail: (error: unknown) => void,
  ) {
    this.sockets = Array.from({ length: CONNECTIONS }, () => {
      const socket = connect({ host: LOOPBACK, port, noDelay: true }).on('error', fail);
      new HttpReader((head, body) => {
        if (!head.startsWith('HTTP/1.1 200'))
          throw new Error(`A receiver answered ${firstLine(head)}: ${String(body)}`);
        this.acknowledged++;
        if (this.sending) this.deliver(socket);
      }).follow(socket, fail);
      this.deliver(socket);
      return socket;
    });
  }

  stop(): void {
    this.sending = false;
  }

  [Symbol.dispose](): void {
    for (const socket of this.sockets) socket.destroy();
  }

  private deliver(socket: Socket): void {
    const eventNumber = this.sent++;
    const id = `whe_${String(eventNumber).padStart(26, '0')}`;
    const now = new Date();
    const seconds = String(Math.floor(now.getTime() / 1000));
    const body = `{"type":"${EVENT_TYPE}","timestamp":"${now.toISOString()}","data":${dataOf(eventNumber)}}`;
    socket.write(
      `POST / HTTP/1.1\r\nhost: ${LOOPBACK}\r\ncontent-type: application/json\r\ncontent-length: ${body.length}\r\n` +
        `webhook-id: ${id}\r\nwebhook-timestamp: ${seconds}\r\n` +
        `webhook-signature: ${signature(this.key, id, seconds, Buffer.from(body))}\r\n\r\n${body}`,
    );
  }
}
