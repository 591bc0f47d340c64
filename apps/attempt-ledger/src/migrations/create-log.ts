import { CREATE_OFFSETS_TABLE, ForwardMigration } from '@godwit/postgres';

export class CreateLog1798848000000 extends ForwardMigration {
  protected readonly sql = `
    ${CREATE_OFFSETS_TABLE};

    CREATE TABLE attempts (
      started_at timestamptz NOT NULL,
      next_attempt_at timestamptz,
      attempt_number integer NOT NULL,
      duration_ms integer NOT NULL,
      status_code integer,
      delivered boolean NOT NULL,
      id text COLLATE "C" NOT NULL,
      endpoint_id text COLLATE "C" NOT NULL,
      event_id text COLLATE "C" NOT NULL,
      event_type text NOT NULL,
      trigger text NOT NULL,
      url text NOT NULL,
      reason text,
      response bytea,
      -- One index lists an endpoint's successes, its failures, or both merged.
      PRIMARY KEY (endpoint_id, delivered, started_at, id)
    ) PARTITION BY RANGE (started_at);
    CREATE INDEX attempts_of_event ON attempts (event_id);

    CREATE TABLE events (
      accepted_at timestamptz NOT NULL,
      organization_id text COLLATE "C" NOT NULL,
      id text COLLATE "C" NOT NULL,
      type text NOT NULL,
      body bytea NOT NULL,
      PRIMARY KEY (organization_id, id, accepted_at)
    ) PARTITION BY RANGE (accepted_at);

    -- A failure keeps the payload for the retention period from then on, longer than its event.
    CREATE TABLE kept_payloads (
      -- The start of the partition that the failure falls in, so that each holds a payload once.
      period timestamptz NOT NULL,
      organization_id text COLLATE "C" NOT NULL,
      event_id text COLLATE "C" NOT NULL,
      body bytea NOT NULL,
      PRIMARY KEY (organization_id, event_id, period)
    ) PARTITION BY RANGE (period)`;
}
