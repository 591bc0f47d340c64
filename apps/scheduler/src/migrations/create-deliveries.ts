import { CREATE_OFFSETS_TABLE, ForwardMigration } from '@godwit/postgres';

export class CreateDeliveries1798848000000 extends ForwardMigration {
  protected readonly sql = `
    ${CREATE_OFFSETS_TABLE};

    -- One row for each delivery that waits for a retry or for its turn, and one for each redelivery.
    CREATE TABLE deliveries (
      endpoint_id text COLLATE "C",
      event_id text COLLATE "C",
      -- Empty for the automatic attempts.
      replay_id text COLLATE "C",
      organization_id text NOT NULL,
      partition integer NOT NULL,
      event_type text NOT NULL,
      -- The attempt that comes next.
      attempt_number integer NOT NULL,
      due_at timestamptz NOT NULL,
      -- Set while the delivery is released and unanswered.
      start_by timestamptz,
      body bytea NOT NULL,
      PRIMARY KEY (endpoint_id, event_id, replay_id)
    ) WITH (autovacuum_vacuum_scale_factor = 0.02, autovacuum_vacuum_threshold = 5000);

    CREATE INDEX deliveries_waiting ON deliveries (endpoint_id, (replay_id <> ''), due_at) WHERE start_by IS NULL;
    CREATE INDEX deliveries_released ON deliveries (endpoint_id) INCLUDE (start_by, partition) WHERE start_by IS NOT NULL`;
}
