import type pg from 'pg';
import { checkWholeNumbers } from '../options.ts';
import { readEvent, type WebhookEvent } from '../webhook-event.ts';
import { Database, type OnError } from './database.ts';
import type { Handler } from './run-handler.ts';
import { createTables, tablesOf, type Tables } from './tables.ts';
import { Worker, type WorkerOptions } from './worker.ts';
import { Writer } from './writer.ts';

export interface InboxOptions {
  /** A connection string, or the options of pg's Pool. Handlers' transactions run in this database. */
  database: string | pg.PoolConfig;
  /** The prefix of its two tables: `webhook_inbox` by default. */
  name?: string;
  /** Hears of failed stores and failed tries. `console.error` by default. */
  onError?: OnError;
}

export interface SetAsideEvent extends WebhookEvent {
  receivedAt: Date;
  tries: number;
  lastError: string;
}

/** One for storing, and one for listing and retrying. */
const CONNECTIONS = 2;

/** Events in PostgreSQL, from when they are acknowledged until they are done. Any number of processes may share it. */
export class Inbox {
  private readonly database: Database;
  private readonly writer: Writer;
  private readonly workers: Worker[] = [];
  private closed: Promise<void> | undefined;

  /** Creates the tables if they are missing. */
  static async open({ database, name = 'webhook_inbox', onError = console.error }: InboxOptions): Promise<Inbox> {
    if (!database) throw new TypeError('database is empty: give a connection string such as postgres://host/name.');
    const config = typeof database === 'string' ? { connectionString: database } : database;
    const inbox = new Inbox(config, tablesOf(name), onError);
    await createTables(inbox.database, inbox.tables).catch(async (error: unknown) => {
      await inbox.close();
      throw error;
    });
    return inbox;
  }

  private constructor(
    private readonly config: pg.PoolConfig,
    private readonly tables: Tables,
    readonly onError: OnError,
  ) {
    this.database = new Database(config, CONNECTIONS);
    this.writer = new Writer(this.database, tables, () => this.wakeWorkers(), onError);
  }

  /** Resolves once the event is committed, or found to be a repeat. */
  store(id: string, body: Buffer): Promise<void> {
    return this.writer.store(id, body);
  }

  /** Rule K3: starts a background worker, which runs until it is stopped or the inbox is closed. */
  work(handler: Handler, options: WorkerOptions = {}): Worker {
    const worker = new Worker(this.config, this.tables, handler, this.onError, options);
    this.workers.push(worker);
    return worker;
  }

  /** The events that have used up their tries, by id. For the next page, pass the last id as `after`. */
  async listSetAside({ after = '', limit = 100 } = {}): Promise<SetAsideEvent[]> {
    checkWholeNumbers({ limit });
    const rows = await this.database.rows<Omit<SetAsideEvent, 'type' | 'timestamp' | 'data'>>(
      `SELECT id, body, tries, received_at AS "receivedAt", last_error AS "lastError" FROM ${this.tables.events}
       WHERE state = 'set_aside' AND id > $1 ORDER BY id LIMIT $2`,
      [after, limit],
    );
    return rows.map((row) => ({ ...row, ...readEvent(row.id, row.body) }));
  }

  /** Gives an event that was set aside all its tries again. Answers whether there was one. */
  async retry(id: string): Promise<boolean> {
    const rows = await this.database.rows(
      `UPDATE ${this.tables.events} SET state = 'waiting', tries = 0, due_at = now()
       WHERE id = $1 AND state = 'set_aside' RETURNING id`,
      [id],
    );
    this.wakeWorkers();
    return rows.length > 0;
  }

  /** Gives up on an event that was set aside. Answers whether there was one. */
  async discard(id: string): Promise<boolean> {
    const sql = `DELETE FROM ${this.tables.events} WHERE id = $1 AND state = 'set_aside' RETURNING id`;
    return (await this.database.rows(sql, [id])).length > 0;
  }

  /** Waits for running handlers and stores, and closes every connection. */
  close(): Promise<void> {
    return (this.closed ??= Promise.all(this.workers.map((worker) => worker.stop()))
      .then(() => this.writer.writing)
      .then(() => this.database.pool.end()));
  }

  private wakeWorkers(): void {
    for (const worker of this.workers) worker.wake();
  }
}
