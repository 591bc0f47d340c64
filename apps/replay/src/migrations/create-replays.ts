import { CREATE_OFFSETS_TABLE, ForwardMigration } from '@godwit/postgres';

export class CreateReplays1798848000000 extends ForwardMigration {
  protected readonly sql = `
    ${CREATE_OFFSETS_TABLE};

    CREATE TABLE replays (
      id text COLLATE "C" PRIMARY KEY,
      organization_id text COLLATE "C" NOT NULL,
      endpoint_id text COLLATE "C" NOT NULL,
      partition integer NOT NULL,
      requested_at timestamptz NOT NULL,
      since timestamptz NOT NULL,
      until timestamptz NOT NULL,
      include_missed boolean NOT NULL,
      -- Where attempts ended at the request; later, how far it reaches with this replay's own outcomes.
      attempts_offset bigint NOT NULL,
      state text NOT NULL,
      -- A replay that has one sends no more, and is stopped once what it has sent is answered.
      stop_reason text,
      capped boolean NOT NULL DEFAULT false,
      selected integer NOT NULL DEFAULT 0,
      delivered integer NOT NULL DEFAULT 0,
      failed integer NOT NULL DEFAULT 0,
      skipped integer NOT NULL DEFAULT 0,
      changed_at timestamptz NOT NULL
    );
    CREATE INDEX replays_of_endpoint ON replays (endpoint_id, requested_at, id);
    CREATE INDEX replays_unfinished ON replays (partition) WHERE state IN ('queued', 'running');
    CREATE UNIQUE INDEX replays_one_at_a_time ON replays (endpoint_id) WHERE state = 'running';

    -- The selected events that have no outcome yet. No foreign key: its check of each row would delay the start.
    CREATE TABLE redeliveries (
      replay_id text COLLATE "C",
      event_id text COLLATE "C",
      position integer NOT NULL,
      -- Null until it is handed to the scheduler; then its share of the bodies that were handed over together.
      sent_bytes integer,
      PRIMARY KEY (replay_id, event_id)
    );

    -- Apart from the replays, since deleting an endpoint gives nothing back.
    CREATE TABLE quotas (
      organization_id text COLLATE "C",
      day timestamptz,
      used integer NOT NULL,
      PRIMARY KEY (organization_id, day)
    )`;
}
