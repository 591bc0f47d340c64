import type { MigrationInterface, QueryRunner } from 'typeorm';

/** A migration written as SQL. The way back from an upgrade is the backup made before it. */
export abstract class ForwardMigration implements MigrationInterface {
  protected abstract readonly sql: string;

  async up(runner: QueryRunner): Promise<void> {
    await runner.query(this.sql);
  }

  down(): Promise<never> {
    return Promise.reject(new Error('Migrations only go forward.'));
  }
}
