import { ForwardMigration } from '@godwit/postgres';

export class CreateErasures1798890300000 extends ForwardMigration {
  protected readonly sql = `
    CREATE TABLE erasures (organization_id text COLLATE "C" PRIMARY KEY, at timestamptz NOT NULL)`;
}
