import { inspect } from 'node:util';
import type { Database } from './database.ts';
import type { Tables } from './tables.ts';

/** One try at an event. The count tells it from a later try by another worker. */
export interface Claim {
  id: string;
  tries: number;
}

/** A claim is safe from other workers for at least this long, in which its handler's transaction locks the row. */
const LEAST_LEASE_MS = 1000;
const MOST_ERROR_CHARACTERS = 2000;
const IDS_A_PRUNE = 5000;

/** Started, but no transaction holds it, which the SKIP LOCKED of each use checks: its process has died. */
const INTERRUPTED = `state IN ('started', 'started_alone') AND due_at <= now()`;

/** The statements of a worker. A try is committed before its handler starts, so one that kills the process counts. */
export class Queue {
  constructor(
    private readonly database: Database,
    private readonly tables: Tables,
    private readonly retryWaitsMs: readonly number[],
  ) {}

  claimWaiting(count: number): Promise<Claim[]> {
    return this.claim(`state = 'waiting' AND due_at <= now()`, 'started', count);
  }

  async hasInterrupted(): Promise<boolean> {
    return (await this.database.rows(this.unlocked(INTERRUPTED, 1))).length > 0;
  }

  /** Only an event that was interrupted while it ran alone is to blame, so only such a one is set aside. */
  async setAsideKillers(): Promise<Claim[]> {
    return this.database.rows<Claim>(
      `UPDATE ${this.tables.events} SET state = 'set_aside', last_error = 'The process ended while handling this event.'
       WHERE id = ANY (ARRAY(${this.unlocked(`${INTERRUPTED} AND ${this.isKiller}`, 100)})) RETURNING id, tries`,
    );
  }

  async claimInterrupted(): Promise<Claim | undefined> {
    return (await this.claim(`${INTERRUPTED} AND NOT (${this.isKiller})`, 'started_alone', 1))[0];
  }

  isLast({ tries }: Claim): boolean {
    return tries > this.retryWaitsMs.length;
  }

  async recordFailure(claim: Claim, error: unknown): Promise<void> {
    const text = error instanceof Error ? String(error) : inspect(error);
    await this.database.rows(
      `UPDATE ${this.tables.events} SET state = $3, last_error = $4, due_at = now() + $5 * interval '1 millisecond'
       WHERE id = $1 AND tries = $2`,
      [
        claim.id,
        claim.tries,
        this.isLast(claim) ? 'set_aside' : 'waiting',
        // A text column cannot hold NUL, and an error may quote a payload.
        text.slice(0, MOST_ERROR_CHARACTERS).replaceAll('\0', '\\0'),
        this.retryWaitsMs[claim.tries - 1] ?? 0,
      ],
    );
  }

  /** Forgets some ids of finished events. Answers whether there may be more. */
  async prune(keepIdsMs: number): Promise<boolean> {
    const { ids, events } = this.tables;
    const pruned = await this.database.rows(
      `DELETE FROM ${ids} WHERE id = ANY (ARRAY(
         SELECT id FROM ${ids} AS seen
         WHERE last_seen_at < now() - $1 * interval '1 millisecond'
           AND NOT EXISTS (SELECT FROM ${events} WHERE id = seen.id)
         ORDER BY last_seen_at LIMIT ${IDS_A_PRUNE} FOR UPDATE SKIP LOCKED
       )) RETURNING true`,
      [keepIdsMs],
    );
    return pruned.length === IDS_A_PRUNE;
  }

  /** If the process dies, the event comes due again after the wait that a failure would have brought. */
  private claim(condition: string, state: string, count: number): Promise<Claim[]> {
    return this.database.rows<Claim>(
      `UPDATE ${this.tables.events} SET state = $1, tries = tries + 1,
         due_at = now() + greatest(($2::float8[])[tries + 1], ${LEAST_LEASE_MS}) * interval '1 millisecond'
       WHERE id = ANY (ARRAY(${this.unlocked(condition, count)})) RETURNING id, tries`,
      [state, this.retryWaitsMs],
    );
  }

  private get isKiller(): string {
    return `state = 'started_alone' AND tries > ${this.retryWaitsMs.length}`;
  }

  private unlocked(condition: string, count: number): string {
    return `SELECT id FROM ${this.tables.events} WHERE ${condition} ORDER BY due_at LIMIT ${count} FOR UPDATE SKIP LOCKED`;
  }
}
