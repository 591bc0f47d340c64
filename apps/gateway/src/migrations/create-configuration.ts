import { ForwardMigration } from '@godwit/postgres';

export class CreateConfiguration1798848000000 extends ForwardMigration {
  protected readonly sql = `
    CREATE TABLE organizations (
      id text COLLATE "C" PRIMARY KEY,
      name text NOT NULL,
      owner_emails text[] NOT NULL,
      created_at timestamptz NOT NULL,
      updated_at timestamptz NOT NULL
    );
    CREATE INDEX organizations_by_age ON organizations (created_at, id);

    CREATE TABLE endpoints (
      id text COLLATE "C" PRIMARY KEY,
      organization_id text COLLATE "C" NOT NULL REFERENCES organizations,
      version integer NOT NULL,
      url text COLLATE "C" NOT NULL,
      description text NOT NULL,
      subscriptions text[] NOT NULL,
      rate_limit integer,
      secrets jsonb NOT NULL,
      secret_hint text NOT NULL,
      header_names text[] NOT NULL,
      sealed_headers text,
      paused boolean NOT NULL,
      last_pause jsonb,
      reset_version integer NOT NULL,
      degraded_version integer,
      first_event_offset bigint NOT NULL,
      created_at timestamptz NOT NULL,
      updated_at timestamptz NOT NULL
    );
    CREATE INDEX endpoints_of_organization ON endpoints (organization_id);

    -- Changes that are committed here and not yet in Kafka.
    CREATE TABLE outbox (id bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY, fact jsonb NOT NULL);

    -- The event ids that callers chose, for the retention period.
    CREATE TABLE event_claims (
      claimed_at timestamptz NOT NULL,
      occurred_at timestamptz NOT NULL,
      published boolean NOT NULL DEFAULT false,
      organization_id text COLLATE "C",
      event_id text COLLATE "C",
      content_hash text NOT NULL,
      PRIMARY KEY (organization_id, event_id)
    ) WITH (fillfactor = 50);
    CREATE INDEX event_claims_by_age ON event_claims (claimed_at)`;
}
