import type { OnApplicationShutdown } from '@nestjs/common';
import { DataSource, type DataSourceOptions, type EntityManager } from 'typeorm';

/** One each for checking keys, claiming event ids and sweeping the claims, none of which runs twice at once. */
const CONNECTIONS = 3;

/** The database connections that publishing needs, which no other call can take. */
export class ReservedPool implements OnApplicationShutdown {
  static readonly provider = {
    provide: ReservedPool,
    inject: [DataSource],
    useFactory: async ({ options }: DataSource) => {
      const bare = { ...options, entities: [], migrations: [], poolSize: CONNECTIONS } as DataSourceOptions;
      const reserved = new DataSource(bare);
      return new ReservedPool((await reserved.initialize()).manager);
    },
  };

  constructor(readonly manager: EntityManager) {}

  async onApplicationShutdown(): Promise<void> {
    await this.manager.dataSource.destroy();
  }
}
