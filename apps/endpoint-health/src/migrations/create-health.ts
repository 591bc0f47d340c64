import { CREATE_OFFSETS_TABLE, ForwardMigration } from '@godwit/postgres';

export class CreateHealth1798848000000 extends ForwardMigration {
  protected readonly sql = `
    ${CREATE_OFFSETS_TABLE};

    -- An endpoint that has only ever succeeded has no row.
    CREATE TABLE endpoints (
      endpoint_id text COLLATE "C" PRIMARY KEY,
      organization_id text NOT NULL,
      partition integer NOT NULL,
      status text NOT NULL,
      health json NOT NULL,
      attempts_offset bigint NOT NULL,
      -- The rest is the row's outbox: what the health topic has been told, and has yet to be.
      notices json NOT NULL,
      checkpoint_status text,
      checkpoint_at timestamptz NOT NULL,
      due_at timestamptz
    ) WITH (fillfactor = 70);
    CREATE INDEX endpoints_due ON endpoints (due_at) WHERE due_at IS NOT NULL`;
}
