import { Connection } from './connection.ts';
import type { Dialer } from './dialer.ts';
import { Fault } from './fault.ts';
import type { Target } from './target.ts';

/**
 * Keeps idle connections for reuse. Nothing ever waits here: with none idle, a request opens its own. undici's pool
 * searches all of an origin's connections for each request, and cannot call off a connect.
 */
export class ConnectionPool {
  /** Stacks: the last used goes first, so that those left over from a burst run out their idle time. */
  private readonly idleByOrigin = new Map<string, Connection[]>();
  /** Longest idle first. */
  private readonly idle = new Set<Connection>();
  private readonly connections = new Set<Connection>();
  private readonly dials = new Set<AbortController>();
  private closedBy?: Fault;

  constructor(
    private readonly dialer: Dialer,
    private readonly maxIdle = MAX_IDLE,
  ) {}

  takeIdle(origin: string): Connection | undefined {
    const stack = this.idleByOrigin.get(origin);
    for (let connection = stack?.pop(); connection; connection = stack?.pop()) {
      this.idle.delete(connection);
      if (!connection.closed) return connection;
    }
    return undefined;
  }

  async open(target: Target, dial: AbortController): Promise<Connection> {
    if (this.closedBy) throw this.closedBy;
    this.dials.add(dial);
    dial.signal.addEventListener('abort', () => this.dials.delete(dial));
    const socket = await this.dialer.dial(target, dial.signal).finally(() => this.dials.delete(dial));

    const connection = new Connection(target.origin, socket);
    this.connections.add(connection);
    socket.once('close', () => this.forget(connection));
    return connection;
  }

  release(connection: Connection, now: number): void {
    connection.rest();
    if (now - connection.openedAt > MAX_AGE_MS) {
      // Not in this turn: undici is still reading the end of the answer.
      queueMicrotask(() => connection.close());
      return;
    }

    const stack = this.idleByOrigin.get(connection.origin);
    if (stack) stack.push(connection);
    else this.idleByOrigin.set(connection.origin, [connection]);
    this.idle.add(connection);
    if (this.idle.size > this.maxIdle) this.closeLongestIdle();
  }

  close(): void {
    this.closedBy = new Fault('unsent', 'Godwit is stopping');
    for (const dial of this.dials) dial.abort(this.closedBy);
    for (const connection of this.connections) connection.close(this.closedBy);
  }

  private closeLongestIdle(): void {
    const [longest] = this.idle;
    if (!longest) return;
    this.forget(longest);
    longest.close();
  }

  private forget(connection: Connection): void {
    this.connections.delete(connection);
    const stack = this.idleByOrigin.get(connection.origin);
    if (this.idle.delete(connection)) stack?.splice(stack.indexOf(connection), 1);
    if (stack?.length === 0) this.idleByOrigin.delete(connection.origin);
  }
}

/** Over all origins. */
const MAX_IDLE = 4096;

/** A connection that is always busy would otherwise never follow its name to a new address. */
const MAX_AGE_MS = 300_000;
