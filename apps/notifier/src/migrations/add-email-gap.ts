import { ForwardMigration } from '@godwit/postgres';

export class AddEmailGap1798898400000 extends ForwardMigration {
  protected readonly sql = `
    -- The latest stretch without email, which has no end while it lasts. on_since is no longer null then.
    ALTER TABLE email ADD off_since timestamptz, ADD off_until timestamptz;
    UPDATE email SET on_since = '-infinity', off_since = '-infinity' WHERE on_since IS NULL`;
}
