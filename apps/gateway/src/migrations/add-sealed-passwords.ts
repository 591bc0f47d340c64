import { ForwardMigration } from '@godwit/postgres';

export class AddSealedPasswords1798898400000 extends ForwardMigration {
  protected readonly sql = 'ALTER TABLE endpoints ADD sealed_password text';
}
