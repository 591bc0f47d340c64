import { CREATE_OFFSETS_TABLE, ForwardMigration } from '@godwit/postgres';

export class CreateNotices1798848000000 extends ForwardMigration {
  protected readonly sql = `
    ${CREATE_OFFSETS_TABLE};

    -- A finished notice keeps only its key, so that a repeat of it is recognized.
    CREATE TABLE notices (
      endpoint_id text COLLATE "C",
      at timestamptz,
      type text,
      organization_id text,
      outage text,
      -- The owners who have it, or whom the mail server has refused for good.
      settled text[] NOT NULL DEFAULT '{}',
      refusals integer NOT NULL DEFAULT 0,
      due_at timestamptz DEFAULT now(),
      PRIMARY KEY (endpoint_id, at, type)
    );
    CREATE INDEX notices_due ON notices (due_at, at);

    -- One row: notices from before this time are not sent. It is null while email is off.
    -- A new notifier allows for other services having started a little earlier.
    CREATE TABLE email (on_since timestamptz);
    INSERT INTO email VALUES (now() - interval '1 hour')`;
}
