import type { Database, OnError } from './database.ts';
import type { Tables } from './tables.ts';

interface Waiter {
  id: string;
  body: Buffer;
  resolve: () => void;
  reject: (error: unknown) => void;
}

const MOST_EVENTS_A_COMMIT = 1000;
const MOST_BYTES_A_COMMIT = 4 * 1024 * 1024;

/** Group commit: whatever arrives during one statement shares the next. The receiver's budget bounds the queue. */
export class Writer {
  /** Set while there is something to write. */
  writing: Promise<void> | undefined;
  private readonly queue: Waiter[] = [];

  constructor(
    private readonly database: Database,
    private readonly tables: Tables,
    private readonly onStored: () => void,
    private readonly onError: OnError,
  ) {}

  store(id: string, body: Buffer): Promise<void> {
    return new Promise((resolve, reject) => {
      this.queue.push({ id, body, resolve, reject });
      this.writing ??= this.writeAll();
    });
  }

  private async writeAll(): Promise<void> {
    while (this.queue.length > 0) {
      const group = this.takeGroup();
      try {
        await this.write(group);
        for (const { resolve } of group) resolve();
        this.onStored();
      } catch (cause) {
        // Those in the queue too: while the database hangs, each group would wait out a timeout of its own.
        for (const { reject } of [...group, ...this.queue.splice(0)]) reject(cause);
        this.onError(new Error('Webhooks could not be stored, and were refused.', { cause }));
      }
    }
    this.writing = undefined;
  }

  private takeGroup(): Waiter[] {
    let [count, bytes] = [0, 0];
    for (const { body } of this.queue) {
      bytes += body.length;
      if (++count === MOST_EVENTS_A_COMMIT || bytes >= MOST_BYTES_A_COMMIT) break;
    }
    return this.queue.splice(0, count);
  }

  /**
   * The bodies go as one value, since pg would send an array of them as hex. Ids are locked in order, so processes
   * cannot deadlock. The last line makes this commit wait for the disk even where the database's default does not.
   */
  private async write(group: Waiter[]): Promise<void> {
    await this.database.rows(
      `WITH incoming AS (
         SELECT DISTINCT ON (id) id, size, (sum(size) OVER (ORDER BY place) - size + 1)::integer AS start
         FROM unnest($1::text[], $2::integer[]) WITH ORDINALITY AS given (id, size, place) ORDER BY id, place
       ), seen AS (
         INSERT INTO ${this.tables.ids} (id) SELECT id FROM incoming ORDER BY id
         ON CONFLICT (id) DO UPDATE SET is_repeated = true, last_seen_at = now()
         RETURNING id, is_repeated
       ), stored AS (
         INSERT INTO ${this.tables.events} (id, body)
         SELECT id, substring($3::bytea FROM start FOR size) FROM incoming JOIN seen USING (id) WHERE NOT is_repeated
       )
       SELECT set_config('synchronous_commit', 'on', true) WHERE current_setting('synchronous_commit') = 'off'`,
      [group.map(({ id }) => id), group.map(({ body }) => body.length), Buffer.concat(group.map(({ body }) => body))],
    );
  }
}
