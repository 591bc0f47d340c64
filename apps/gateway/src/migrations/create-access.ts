import { ForwardMigration } from '@godwit/postgres';

export class CreateAccess1798889700000 extends ForwardMigration {
  protected readonly sql = `
    CREATE TABLE keys (
      id text COLLATE "C" PRIMARY KEY,
      kind text NOT NULL,
      hash text COLLATE "C" NOT NULL UNIQUE,
      hint text NOT NULL,
      description text NOT NULL,
      organization_id text COLLATE "C" REFERENCES organizations ON DELETE CASCADE,
      made_by text COLLATE "C" REFERENCES keys ON DELETE CASCADE,
      read_only boolean NOT NULL,
      expires_at timestamptz,
      created_at timestamptz NOT NULL
    );
    CREATE INDEX keys_of_organization ON keys (organization_id, kind);
    CREATE INDEX keys_by_maker ON keys (made_by);
    CREATE INDEX keys_by_expiry ON keys (expires_at);

    CREATE TABLE event_types (
      name text COLLATE "C" PRIMARY KEY,
      description text NOT NULL,
      example_json text,
      created_at timestamptz NOT NULL,
      updated_at timestamptz NOT NULL
    );

    -- Calls made with an Idempotency-Key. One that has no answer yet expires unless its gateway renews it.
    CREATE TABLE idempotent_calls (
      id text COLLATE "C" PRIMARY KEY,
      organization_id text COLLATE "C",
      request_hash text NOT NULL,
      run uuid NOT NULL,
      sealed_answer text,
      expires_at timestamptz NOT NULL
    );
    CREATE INDEX idempotent_calls_of_organization ON idempotent_calls (organization_id);
    CREATE INDEX idempotent_calls_by_expiry ON idempotent_calls (expires_at)`;
}
