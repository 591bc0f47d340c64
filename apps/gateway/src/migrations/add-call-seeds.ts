import { ForwardMigration } from '@godwit/postgres';

export class AddCallSeeds1798898500000 extends ForwardMigration {
  protected readonly sql = `
    -- The same in every try at one call.
    ALTER TABLE idempotent_calls ADD seed uuid NOT NULL DEFAULT gen_random_uuid()`;
}
