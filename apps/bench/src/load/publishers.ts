import { connect } from 'node:net';
import { LOOPBACK } from '../loopback.ts';
import type { Scenario } from '../scenarios.ts';
import type { Connection, RunningSender } from '../senders/sender.ts';
import { cameTrue } from '../waiting.ts';
import { firstLine, HttpReader } from './http-reader.ts';
import type { Tally } from './tally.ts';

/** A peer whose workers all wait for hanging endpoints takes minutes. */
const DRAIN_WITHIN_MS = 240_000;

/** One spell of load. Each publisher is a connection of its own. */
export class Publishers implements Disposable {
  private readonly connections: Connection[];
  private unanswered = 0;
  private flatOut = false;
  private lastEvent = Infinity;
  private pacer?: NodeJS.Timeout;

  constructor(
    private readonly sender: RunningSender,
    private readonly scenario: Scenario,
    private readonly tally: Tally,
    private readonly fail: (error: unknown) => void,
  ) {
    this.connections = Array.from({ length: scenario.publishers }, () => this.connect());
  }

  /** Each publisher sends again as soon as it is answered, unless too much is owed. */
  startFlatOut(): void {
    this.flatOut = true;
    for (const connection of this.connections) this.publishWhenAllowed(connection);
  }

  /** Publishes this many flat out, however much is owed, and resolves once all are accepted. */
  async publishCount(events: number, signal: AbortSignal): Promise<void> {
    this.lastEvent = this.tally.published + events;
    this.tally.mostOwed = Infinity;
    this.startFlatOut();
    if (!(await cameTrue(() => this.unanswered === 0, DRAIN_WITHIN_MS, signal)))
      throw new Error(`${this.unanswered} publish calls had no answer.`);
  }

  /** Publishes by the clock and waits for no answer, so a sender that stalls cannot thin out its own slow samples. */
  startPaced(eventsPerSecond: number): void {
    const startMs = performance.now();
    let sent = 0;
    this.pacer = setInterval(() => {
      while (sent < ((performance.now() - startMs) * eventsPerSecond) / 1000) {
        const connection = this.connections[sent++ % this.connections.length];
        if (connection) this.publish(connection, performance.now());
      }
    }, 1);
  }

  /** Stops publishing, and waits until every event is accepted and has arrived. */
  async drain(signal: AbortSignal): Promise<void> {
    this.stop();
    if (await cameTrue(() => this.unanswered === 0 && this.tally.owed === 0, DRAIN_WITHIN_MS, signal)) return;
    throw new Error(
      `${DRAIN_WITHIN_MS / 1000} s after the load ended, ${this.tally.owed} deliveries had not arrived, ` +
        `and ${this.unanswered} publish calls had no answer.`,
    );
  }

  [Symbol.dispose](): void {
    this.stop();
    for (const connection of this.connections) connection.close();
  }

  private stop(): void {
    this.flatOut = false;
    clearInterval(this.pacer);
  }

  private connect(): Connection {
    const onAnswer = () => {
      this.unanswered--;
      this.publishWhenAllowed(connection);
    };
    const stream = this.scenario.streams && this.sender.openStream?.(onAnswer, this.fail);
    const producer = this.scenario.inbox && this.sender.openInbox?.(onAnswer, this.fail);
    const connection = stream ?? producer ?? this.connectHttp(onAnswer);
    return connection;
  }

  private connectHttp(onAnswer: () => void): Connection {
    const socket = connect({ host: LOOPBACK, port: this.sender.port, noDelay: true });
    socket.on('error', (error) => this.fail(new Error(`A publisher lost its connection: ${error.message}.`)));
    socket.on('end', () => this.fail(new Error("The sender closed a publisher's connection.")));
    new HttpReader((head, body) => {
      if (!head.startsWith('HTTP/1.1 202')) {
        throw new Error(`A publish call was answered with ${firstLine(head)}: ${body.toString()}`);
      }
      onAnswer();
    }).follow(socket, this.fail);
    return {
      send: (events) => socket.write(this.sender.publishRequest(events, this.scenario.dedupedBy), 'latin1'),
      close: () => socket.destroy(),
    };
  }

  private publishWhenAllowed(connection: Connection): void {
    if (!this.flatOut || this.tally.published >= this.lastEvent) return;
    const room = this.tally.holdBack();
    if (!room) this.publish(connection);
    // All that waited go on together: to check again would let them through one at a time, which no real load does.
    void room?.then(() => {
      if (this.flatOut) this.publish(connection);
    });
  }

  private publish(connection: Connection, nowMs?: number): void {
    const events = [];
    while (events.length < this.scenario.eventsPerRequest) events.push(this.tally.publish(nowMs));
    this.unanswered++;
    connection.send(events);
  }
}
