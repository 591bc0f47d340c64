import type pg from 'pg';
import { withDeadline } from '../deadline.ts';
import { readEvent, type WebhookEvent } from '../webhook-event.ts';
import type { Database } from './database.ts';
import type { Claim } from './queue.ts';
import type { Tables } from './tables.ts';

/** The transaction that marks the event done: what a handler writes through it happens exactly once. */
export type Transaction = Pick<pg.ClientBase, 'query'>;

export interface HandlerContext {
  transaction: Transaction;
  /** Counts from 1. */
  tryNumber: number;
  /** Aborted when the try has failed or run out of time. */
  signal: AbortSignal;
}

export type Handler = (event: WebhookEvent, context: HandlerContext) => unknown;

/** The server ends the transaction of a frozen process, this long after the process would have done so itself. */
const SERVER_MARGIN_MS = 5000;

/** One try. Throws unless the handler's work is committed, or another worker has taken the event over. */
export async function runHandler(
  database: Database,
  { events }: Tables,
  handler: Handler,
  timeoutMs: number,
  { id, tries }: Claim,
): Promise<void> {
  const client = await database.pool.connect();
  const abort = new AbortController();
  let transactionId: string | undefined;
  let open = true;
  // A handler that keeps the transaction must not write into the next one on this connection.
  const query = (...args: Parameters<Transaction['query']>): unknown =>
    open ? client.query(...args) : Promise.reject(new Error(`The transaction of webhook ${id} has ended.`));

  const transact = async (): Promise<void> => {
    await client.query(`BEGIN; SET LOCAL idle_in_transaction_session_timeout = ${timeoutMs + SERVER_MARGIN_MS}`);
    // Deleting first also locks the row, and leaves no way to commit the handler's work without it.
    const { rows } = await client.query<{ body: Buffer; xid: string }>(
      `DELETE FROM ${events} WHERE id = $1 AND tries = $2 RETURNING body, pg_current_xact_id()::xid AS xid`,
      [id, tries],
    );
    for (const { body, xid } of rows) {
      transactionId = xid;
      const transaction = { query } as Transaction;
      await handler(readEvent(id, body), { transaction, tryNumber: tries, signal: abort.signal });
    }
    open = false;
    const { command } = await client.query('COMMIT');
    if (command !== 'COMMIT') throw new Error('A statement of the handler failed, so its transaction was rolled back.');
  };

  try {
    await withDeadline(transact(), timeoutMs, () => new Error(`The handler took more than ${timeoutMs} ms.`));
    client.release();
  } catch (error) {
    open = false;
    // Closing rolls back, whatever state the handler has left the connection in.
    client.release(true);
    abort.abort(error);
    // But a server that is in the middle of a statement does not notice, and would keep its locks.
    await database.rows(
      `SELECT pg_terminate_backend(pid) FROM pg_stat_activity WHERE backend_xid = $1::xid AND state = 'active'`,
      [transactionId],
    );
    throw error;
  }
}
