import { CREATE_OFFSETS_TABLE, ForwardMigration } from '@godwit/postgres';

export class CreateLog1798848000000 extends ForwardMigration {
  protected readonly sql = `
    ${CREATE_OFFSETS_TABLE};

    CREATE TABLE attempts (
      started_at timestamptz NOT NULL,
      next_attempt_at timestamptz,
      -- When the event was accepted. Only set on the attempt that first got the delivery acknowledged.
      accepted_at timestamptz,
      attempt_number integer NOT NULL,
      duration_ms integer NOT NULL,
      status_code integer,
      delivered boolean NOT NULL,
      id text COLLATE "C" NOT NULL,
      endpoint_id text COLLATE "C" NOT NULL,
      event_id text COLLATE "C" NOT NULL,
      event_type text COLLATE "C" NOT NULL,
      trigger text NOT NULL,
      url text NOT NULL,
      reason text,
      response bytea,
      -- One index lists an endpoint's successes, its failures, or both merged.
      PRIMARY KEY (endpoint_id, delivered, started_at, id)
    ) PARTITION BY RANGE (started_at);
    CREATE INDEX attempts_of_event ON attempts (event_id);
    CREATE INDEX attempts_acknowledging ON attempts (endpoint_id, accepted_at, event_id, event_type)
      WHERE accepted_at IS NOT NULL;

    CREATE TABLE events (
      accepted_at timestamptz NOT NULL,
      organization_id text COLLATE "C" NOT NULL,
      event_id text COLLATE "C" NOT NULL,
      event_type text COLLATE "C" NOT NULL,
      body bytea NOT NULL,
      PRIMARY KEY (organization_id, accepted_at, event_id)
    ) PARTITION BY RANGE (accepted_at);
    -- Joined keys, so that without statistics the planner cannot prefer an index that starts with the organization.
    CREATE INDEX events_by_id ON events ((organization_id || '/' || event_id));
    CREATE INDEX events_by_type ON events ((organization_id || '/' || event_type), accepted_at, event_id);

    -- An event's deliveries. Each is acknowledged, unless it has a row in undelivered.
    CREATE TABLE matches (
      accepted_at timestamptz NOT NULL,
      organization_id text COLLATE "C" NOT NULL,
      event_id text COLLATE "C" NOT NULL,
      event_type text COLLATE "C" NOT NULL,
      -- Joined by commas.
      endpoint_ids text COLLATE "C" NOT NULL,
      PRIMARY KEY (organization_id, accepted_at, event_id)
    ) PARTITION BY RANGE (accepted_at);
    CREATE INDEX matches_of_nothing ON matches (organization_id, accepted_at, event_id, event_type)
      WHERE endpoint_ids = '';

    -- Only a match makes a row and a success removes it, so an acknowledgement never has to be remembered.
    CREATE TABLE undelivered (
      accepted_at timestamptz NOT NULL,
      changed_at timestamptz NOT NULL,
      organization_id text COLLATE "C" NOT NULL,
      event_id text COLLATE "C" NOT NULL,
      endpoint_id text COLLATE "C" NOT NULL,
      event_type text COLLATE "C" NOT NULL,
      state text COLLATE "C" NOT NULL,
      PRIMARY KEY (event_id, organization_id, endpoint_id)
    ) WITH (autovacuum_vacuum_scale_factor = 0.02, autovacuum_vacuum_threshold = 5000);
    -- The condition always holds. It keeps look-ups by key off this index while there are no statistics.
    CREATE INDEX undelivered_of_endpoint ON undelivered (endpoint_id, state, accepted_at, event_id, event_type)
      WHERE state <> '';

    -- When undelivered deliveries failed or were missed: all that a replay has to read.
    CREATE TABLE setbacks (
      at timestamptz NOT NULL,
      missed boolean NOT NULL,
      event_id text COLLATE "C" NOT NULL,
      endpoint_id text COLLATE "C" NOT NULL,
      PRIMARY KEY (event_id, endpoint_id, missed, at)
    ) WITH (autovacuum_vacuum_scale_factor = 0.02, autovacuum_vacuum_threshold = 5000);
    CREATE INDEX setbacks_failed ON setbacks (endpoint_id, at, event_id) WHERE NOT missed;
    CREATE INDEX setbacks_missed ON setbacks (endpoint_id, at, event_id) WHERE missed;

    -- A failure or a miss keeps the payload for the retention period from then on, longer than its event.
    CREATE TABLE kept_payloads (
      -- The start of the partition that kept_at falls in, so that each holds a payload once.
      period timestamptz NOT NULL,
      kept_at timestamptz NOT NULL,
      organization_id text COLLATE "C" NOT NULL,
      event_id text COLLATE "C" NOT NULL,
      endpoint_id text COLLATE "C" NOT NULL,
      event_type text NOT NULL,
      body bytea NOT NULL,
      PRIMARY KEY (organization_id, event_id, period)
    ) PARTITION BY RANGE (period);

    -- Counts that are not yet added to tallies. Appending them is cheaper than updating a row for each batch.
    CREATE TABLE new_tallies (
      start timestamptz NOT NULL,
      duration_ms bigint NOT NULL,
      max_duration_ms integer NOT NULL,
      accepted integer NOT NULL,
      delivered integer NOT NULL,
      failed integer NOT NULL,
      missed integer NOT NULL,
      endpoint_id text COLLATE "C" NOT NULL
    ) WITH (vacuum_truncate = false);

    -- The span is a minute or an hour. The empty endpoint is the whole install.
    CREATE TABLE tallies (LIKE new_tallies, span text COLLATE "C", PRIMARY KEY (endpoint_id, span, start))
      WITH (fillfactor = 80);
    CREATE INDEX tallies_with_failures ON tallies (start) WHERE span = 'hour' AND failed > 0;

    -- In both tables, a row is tidy once the housekeeper has done what follows from it.
    CREATE TABLE deleted_organizations (id text COLLATE "C" PRIMARY KEY, at timestamptz NOT NULL, tidy boolean NOT NULL);
    CREATE TABLE deleted_endpoints (
      id text COLLATE "C" PRIMARY KEY,
      organization_id text COLLATE "C" NOT NULL,
      at timestamptz NOT NULL,
      -- Its organization was deleted too.
      erased boolean NOT NULL DEFAULT false,
      tidy boolean NOT NULL DEFAULT false
    );
    CREATE INDEX deleted_endpoints_of_organization ON deleted_endpoints (organization_id, at)`;
}
