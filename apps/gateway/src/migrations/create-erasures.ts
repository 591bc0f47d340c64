import { ForwardMigration } from '@godwit/postgres';

export class CreateErasures1798890300000 extends ForwardMigration {
  protected readonly sql = `
    -- The organization's claims up to last_round are void. It is tidy once they are removed.
    CREATE TABLE erasures (
      organization_id text COLLATE "C" PRIMARY KEY,
      at timestamptz NOT NULL,
      last_round bigint NOT NULL DEFAULT nextval('open_rounds_id_seq'),
      tidy boolean NOT NULL DEFAULT false
    )`;
}
