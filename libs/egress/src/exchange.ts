import type { Dispatcher } from 'undici';
import type { ConnectionPool } from './connection-pool.ts';
import type { Connection, Handler } from './connection.ts';
import { Fault, faultOf, isHangUp } from './fault.ts';
import type { SendRequest, SendResult } from './send.ts';
import { signatures } from './signing.ts';
import { readStatusLine } from './status-line.ts';

/** One request, from finding a connection to its result. On a warm connection it costs this object and one timer. */
export class Exchange implements Handler {
  private readonly startedAt = performance.now();
  private readonly deadline: NodeJS.Timeout;
  private connection: Connection | undefined = undefined;
  private dial: AbortController | undefined = undefined;
  private written = false;
  private settled = false;
  private statusCode: number | null = null;
  private retryAfter: string | undefined = undefined;
  private response: Buffer | undefined = undefined;
  private readBytes = 0;

  constructor(
    private readonly pool: ConnectionPool,
    private readonly request: SendRequest,
    private readonly resolve: (result: SendResult) => void,
  ) {
    this.deadline = setTimeout(() => this.expire(), request.timeoutMs);
  }

  start(): void {
    const idle = this.pool.takeIdle(this.request.target.origin);
    if (idle) this.sendOn(idle);
    else this.sendOnNewConnection();
  }

  onRequestStart(): void {
    this.written = true;
  }

  onBytes(chunk: Buffer): void {
    if (this.written) this.statusCode ??= readStatusLine(chunk) ?? null;
  }

  onResponseStart(_: unknown, statusCode: number, headers: Record<string, string | string[] | undefined>): void {
    if (statusCode < 200) return;
    this.statusCode = statusCode;
    const retryAfter = headers['retry-after'];
    this.retryAfter = Array.isArray(retryAfter) ? retryAfter[0] : retryAfter;
  }

  onResponseData(controller: Dispatcher.DispatchController, chunk: Buffer): void {
    if (this.readBytes < KEPT_BYTES) this.response = this.response ? Buffer.concat([this.response, chunk]) : chunk;
    this.readBytes += chunk.length;
    if (this.readBytes > MAX_READ_BYTES) controller.abort(new Error('The answer is too long'));
  }

  onResponseEnd(): void {
    if (this.settled || !this.connection || this.statusCode === null) return;
    const now = performance.now();
    this.pool.release(this.connection, now);
    this.settle(this.answered(this.statusCode, now));
  }

  onResponseError(_: unknown, error: Error): void {
    if (this.settled) return;
    // The receiver may have closed an idle connection just as it was reused, which is no failure of its own.
    const justReused = !this.dial && performance.now() - this.startedAt < JUST_REUSED_MS;
    const stale = justReused && this.statusCode === null && isHangUp(error);
    if (stale) this.sendOnNewConnection();
    else this.giveUp(faultOf(error, 'connection'));
  }

  private expire(): void {
    const { timeoutMs } = this.request;
    const fault =
      performance.now() - this.startedAt > timeoutMs + STALL_MS
        ? new Fault('unsent', 'The process stood still until after the deadline')
        : new Fault('timeout', `No ${this.connection ? 'answer' : 'connection'} within ${timeoutMs / 1000} s`);
    // Timers run before sockets are read, and an answer may have been waiting in one.
    setImmediate(() => this.giveUp(fault));
  }

  private sendOn(connection: Connection): void {
    const { target, body } = this.request;
    this.connection = connection;
    connection.dispatch({ method: 'POST', path: target.path, headers: headersOf(this.request), body }, this);
  }

  private sendOnNewConnection(): void {
    this.connection = undefined;
    this.written = false;
    const dial = (this.dial = new AbortController());
    dial.signal.addEventListener('abort', () => this.giveUp(faultOf(dial.signal.reason, 'connection')));
    this.pool
      .open(this.request.target, dial)
      .then((connection) => (this.settled ? connection.close() : this.sendOn(connection)))
      .catch((error: unknown) => this.giveUp(faultOf(error, 'connection')));
  }

  private giveUp(fault: Fault): void {
    if (this.settled) return;
    const now = performance.now();
    // D4: a status line decides, whatever happens after it.
    this.settle(this.statusCode === null ? this.unanswered(fault, now) : this.answered(this.statusCode, now));
    if (this.connection) this.connection.close(fault);
    else this.dial?.abort(fault);
  }

  private settle(result: SendResult): void {
    this.settled = true;
    clearTimeout(this.deadline);
    this.resolve(result);
  }

  private answered(statusCode: number, now: number): SendResult {
    const durationMs = Math.round(now - this.startedAt);
    const response = this.response?.toString('utf8', 0, KEPT_BYTES) || undefined;
    if (statusCode < 300) return { kind: 'succeeded', statusCode, response, durationMs };

    const reason = `The receiver answered ${statusCode}${statusCode < 400 ? '; redirects are not followed' : ''}`;
    const { retryAfter } = this;
    return { kind: 'failed', failure: 'http_status', reason, statusCode, response, retryAfter, durationMs };
  }

  private unanswered({ kind: failure, message: reason }: Fault, now: number): SendResult {
    if (failure === 'unsent') return { kind: 'unsent', reason };
    const durationMs = Math.round(now - this.startedAt);
    return {
      kind: 'failed',
      failure,
      reason,
      statusCode: null,
      response: undefined,
      retryAfter: undefined,
      durationMs,
    };
  }
}

/** A round trip, generously. A later hang-up comes from a receiver that had the request, and is its failure. */
const JUST_REUSED_MS = 1500;

/** D12: a deadline that is noticed this late says nothing about the receiver, which may never have got the request. */
const STALL_MS = 1000;

const KEPT_BYTES = 1024;

/** Reading a short body to its end keeps the connection; beyond this, a new one is cheaper. */
const MAX_READ_BYTES = 64 * 1024;

function headersOf({ target, id, body, keys, headers: extra, onHeader }: SendRequest): string[] {
  const timestamp = String(Math.floor(Date.now() / 1000));
  // prettier-ignore
  const headers = [
    'content-type', 'application/json',
    'user-agent', 'Godwit',
    'webhook-id', id,
    'webhook-timestamp', timestamp,
    'webhook-signature', signatures(keys, id, timestamp, body),
  ];
  if (target.authorization) headers.push('authorization', target.authorization);
  if (extra) headers.push(...extra);
  for (let at = 0; onHeader && at < headers.length; at += 2) onHeader(headers[at] as string, headers[at + 1] as string);
  return headers;
}
