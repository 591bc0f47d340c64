import type { Database } from './database.ts';

/**
 * Quoted names. A repeat writes only to `ids` and a handler locks only in `events`, so a slow handler never holds up
 * a store.
 */
export interface Tables {
  /** Every id that may still come again. */
  ids: string;
  /** The events that are not done yet. */
  events: string;
}

export function tablesOf(name: string): Tables {
  if (!/^[a-z_][a-z0-9_]{0,47}$/.test(name))
    throw new RangeError(`name must be at most 48 of a-z, 0-9 and _, and start with no digit, not "${name}".`);
  return { ids: `"${name}_ids"`, events: `"${name}_events"` };
}

/** Where they exist, this needs no right to create anything and waits for no handler's lock. */
export async function createTables(database: Database, { ids, events }: Tables): Promise<void> {
  await database.rows(`
    DO $$ BEGIN
      IF to_regclass('${events}') IS NOT NULL THEN RETURN; END IF;
      PERFORM pg_advisory_xact_lock(hashtext('${events}'));
      CREATE TABLE ${ids} (
        id text COLLATE "C" PRIMARY KEY,
        is_repeated boolean NOT NULL DEFAULT false,
        last_seen_at timestamptz NOT NULL DEFAULT now()
      );
      CREATE INDEX ON ${ids} (last_seen_at);
      CREATE TABLE ${events} (
        id text COLLATE "C" PRIMARY KEY,
        body bytea NOT NULL,
        received_at timestamptz NOT NULL DEFAULT now(),
        state text NOT NULL DEFAULT 'waiting' CHECK (state IN ('waiting', 'started', 'started_alone', 'set_aside')),
        due_at timestamptz NOT NULL DEFAULT now(),
        tries integer NOT NULL DEFAULT 0,
        last_error text
      );
      CREATE INDEX ON ${events} (due_at) WHERE state = 'waiting';
      CREATE INDEX ON ${events} (state, id) WHERE state <> 'waiting';
    EXCEPTION WHEN duplicate_table THEN
      -- Another process may have made them while this one waited for its turn.
      IF to_regclass('${events}') IS NULL THEN RAISE; END IF;
    END $$`);
}
