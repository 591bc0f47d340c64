import pg from 'pg';

const TIMEOUT_MS = 10_000;

export type OnError = (error: Error) => void;

/** A pool of the kit's own, so that neither the application nor a handler can leave it without a connection. */
export class Database {
  readonly pool: pg.Pool;

  constructor(config: pg.PoolConfig, connections: number) {
    this.pool = new pg.Pool({ connectionTimeoutMillis: TIMEOUT_MS, keepAlive: true, ...config, max: connections });
    // Unheard, a lost connection would end the process. The statement that it fails reports it.
    const ignore = (): void => undefined;
    this.pool.on('error', ignore).on('connect', (client) => client.on('error', ignore));
  }

  async rows<Row extends object>(text: string, values?: unknown[]): Promise<Row[]> {
    const query = { text, values, query_timeout: TIMEOUT_MS };
    return (await this.pool.query<Row>(query)).rows;
  }
}
