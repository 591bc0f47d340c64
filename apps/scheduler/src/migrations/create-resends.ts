import { ForwardMigration } from '@godwit/postgres';

export class CreateResends1798898400000 extends ForwardMigration {
  protected readonly sql = `
    CREATE TABLE resends (id text COLLATE "C" PRIMARY KEY, taken_at timestamptz NOT NULL DEFAULT now());
    CREATE INDEX resends_by_age ON resends (taken_at)`;
}
