import { connect as connectTcp, isIP, type Socket } from 'node:net';
import { connect as connectTls } from 'node:tls';
import { required, type Settings } from '@godwit/runtime';
import kafkajs, { type ISocketFactory, type Kafka, type SASLOptions } from 'kafkajs';
import './checksum.patch.ts';
import './encoder.patch.ts';
import './fetch.patch.ts';
import './idle-timer.patch.ts';

const KEEP_ALIVE_MS = 30_000;

/** When a connection to each broker last ended without a byte from it. */
const silentAt = new Map<string, number>();

/**
 * A kafkajs client that can be thrown away. After a broker is lost, kafkajs can be left with no seed broker, open
 * sockets that it has forgotten, or a `disconnect` that never ends. So every failure is met with a new client.
 */
export class Client {
  readonly kafka: Kafka;
  private readonly sockets = new Set<Socket>();
  private discarded = false;

  constructor(settings: Settings) {
    this.kafka = new kafkajs.Kafka({
      clientId: settings.kafkaPrefix,
      // A new client asks only the first broker of its list, which therefore must not stay a dead one.
      brokers: required(settings, 'kafkaBrokers').toSorted((a, b) => (silentAt.get(a) ?? 0) - (silentAt.get(b) ?? 0)),
      ssl: settings.kafkaCa ? { ca: settings.kafkaCa } : settings.kafkaTls,
      sasl: saslOf(settings),
      connectionTimeout: 3000,
      requestTimeout: 10_000,
      retry: { retries: 0 },
      logLevel: kafkajs.logLevel.NOTHING,
      socketFactory: this.connect,
    });
  }

  /** Fails every request under way and every later one. */
  discard(): void {
    this.discarded = true;
    for (const socket of this.sockets) socket.destroy(new Error('The client was closed.'));
  }

  private readonly connect: ISocketFactory = ({ host, port, ssl, onConnect }) => {
    if (this.discarded) throw new Error('The client was closed.');
    const socket = (ssl as unknown)
      ? connectTls({ ca: ssl.ca, host, port, servername: isIP(host) ? undefined : host }, onConnect)
      : connectTcp({ host, port }, onConnect);
    this.sockets.add(socket);
    return socket
      .setNoDelay(true)
      .setKeepAlive(true, KEEP_ALIVE_MS)
      .once('error', () => {
        if (socket.bytesRead === 0) silentAt.set(`${host}:${port}`, performance.now());
      })
      .once('close', () => this.sockets.delete(socket));
  };
}

/** A producer or admin client that connects on first use, and again after any failure. */
export class Reconnecting<T extends { connect(): Promise<void> }> {
  private current: { client: Client; connected: Promise<T> } | undefined;

  constructor(
    private readonly settings: Settings,
    private readonly create: (kafka: Kafka) => T,
  ) {}

  async use<R>(work: (connected: T) => Promise<R>): Promise<R> {
    const current = (this.current ??= this.open());
    try {
      return await work(await current.connected);
    } catch (error) {
      if (this.current === current) this.close();
      throw error;
    }
  }

  close(): void {
    this.current?.client.discard();
    this.current = undefined;
  }

  private open(): { client: Client; connected: Promise<T> } {
    const client = new Client(this.settings);
    const created = this.create(client.kafka);
    return { client, connected: created.connect().then(() => created) };
  }
}

function saslOf(settings: Settings): SASLOptions | undefined {
  if (settings.kafkaUsername === undefined) return undefined;
  const password = required(settings, 'kafkaPassword');
  return { mechanism: settings.kafkaSaslMechanism, username: settings.kafkaUsername, password };
}
