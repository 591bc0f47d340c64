import { Socket } from 'node:net';
import { describeError, log, Readiness, required, SETTINGS, sleep, StartupError, type Settings } from '@godwit/runtime';
import { Inject, Module, type DynamicModule, type OnApplicationShutdown, type Type } from '@nestjs/common';
import { DataSource, MigrationExecutor, QueryFailedError, type MigrationInterface } from 'typeorm';
import { select, takeTurn } from './sql.ts';

const CONNECT_PATIENCE_MS = 20_000;
/** After a failover, a connection can stay open and never answer. */
const SILENCE_MS = 60_000;

/** A service's own part of the database. No other service reads it. */
export interface Schema {
  name: string;
  entities: Type[];
  /** Each runs with this schema as its search path. Class names end in a timestamp, which gives their order. */
  migrations: Type<MigrationInterface>[];
}

/** Provides a TypeORM `DataSource` for `schema`, migrated to this release. */
@Module({})
export class DatabaseModule implements OnApplicationShutdown {
  constructor(@Inject(DataSource) private readonly dataSource: DataSource) {}

  static for(schema: Schema): DynamicModule {
    const useFactory = async (settings: Settings, readiness: Readiness) => {
      const dataSource = await openDatabase(settings, schema);
      readiness.watch(`${schema.name} database`, async () => (await select(dataSource.manager, 'SELECT 1')).length > 0);
      return dataSource;
    };
    return {
      module: DatabaseModule,
      global: true,
      providers: [{ provide: DataSource, inject: [SETTINGS, Readiness], useFactory }],
      exports: [DataSource],
    };
  }

  async onApplicationShutdown(): Promise<void> {
    await this.dataSource.destroy();
  }
}

export async function openDatabase(settings: Settings, schema: Schema): Promise<DataSource> {
  let migrating = true;
  const stream = () => {
    const socket = new Socket().setTimeout(SILENCE_MS);
    return socket.on('timeout', () => {
      if (!migrating) socket.destroy();
    });
  };
  const dataSource = new DataSource({
    type: 'postgres',
    url: required(settings, 'databaseUrl'),
    applicationName: `godwit ${schema.name}`,
    schema: schema.name,
    entities: schema.entities,
    migrations: schema.migrations,
    installExtensions: false,
    parseInt8: true,
    poolSize: 6,
    connectTimeoutMS: 4000,
    // A frozen or cut-off process must not keep its locks.
    extra: { stream, idle_in_transaction_session_timeout: 30_000 },
    poolErrorHandler: (error) => log.debug({ error: describeError(error) }, 'A database connection was lost'),
  });
  await connect(dataSource);
  await migrate(dataSource, schema).catch(async (error: unknown) => {
    await dataSource.destroy();
    throw error;
  });
  migrating = false;
  return dataSource;
}

/** Whether PostgreSQL was away or overloaded, rather than the statement being wrong. */
export function isDatabaseUnavailable(error: unknown): boolean {
  const cause = (error instanceof QueryFailedError ? error.driverError : error) as {
    code?: unknown;
    message?: unknown;
  };
  // The classes of SQLSTATE: connection, resources, operator intervention, system; a standby after a failover; a
  // transaction that idled too long; and Node's socket errors.
  if (typeof cause.code === 'string')
    return /^(08|53|57|58|25006|25P03|E[A-Z_]+$)/.test(cause.code) && !cause.code.startsWith('ERR_');
  return /Connection terminated|timeout exceeded when trying to connect|not queryable|already released/.test(
    String(cause.message),
  );
}

async function connect(dataSource: DataSource): Promise<void> {
  const deadline = Date.now() + CONNECT_PATIENCE_MS;
  while (!dataSource.isInitialized) {
    await dataSource.initialize().catch(async (error: unknown) => {
      if (isDatabaseUnavailable(error) && Date.now() < deadline) return sleep(250);
      throw new StartupError(`PostgreSQL cannot be used (${describeError(error)}): check GODWIT_DATABASE_URL.`);
    });
  }
}

export function migrate(dataSource: DataSource, { name, migrations }: Schema): Promise<void> {
  return dataSource.transaction(async (transaction) => {
    await takeTurn(transaction, `migrate ${name}`);
    await transaction.query(`CREATE SCHEMA IF NOT EXISTS ${name}; SET LOCAL search_path = ${name}`);
    const executor = new MigrationExecutor(dataSource, transaction.queryRunner);
    const known = new Set(migrations.map((migration) => migration.name));
    if ((await executor.getExecutedMigrations()).some((migration) => !known.has(migration.name))) {
      throw new StartupError(`A newer Godwit has migrated the schema ${name}: upgrade this one.`);
    }
    await executor.executePendingMigrations();
  });
}
