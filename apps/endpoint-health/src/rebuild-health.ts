import { Cluster } from '@godwit/kafka';
import { migrate, openDatabase, select } from '@godwit/postgres';
import type { Settings } from '@godwit/runtime';
import type { DataSource } from 'typeorm';
import { schema } from './endpoint-health.module.ts';
import { restorePartitions, type Restored } from './restore-partitions.ts';

/** Rebuilds all stored health from Kafka, whether or not the service runs. */
export async function rebuildHealth(settings: Settings): Promise<Restored> {
  const cluster = await Cluster.visit(settings);
  let dataSource: DataSource | undefined;
  try {
    dataSource = await openDatabase(settings, schema);
    await replaceDroppedTables(dataSource);
    const partitions = Array.from({ length: cluster.partitions }, (_, partition) => partition);
    return await restorePartitions(settings, cluster, dataSource, partitions, new AbortController().signal);
  } finally {
    cluster.onApplicationShutdown();
    await dataSource?.destroy();
  }
}

/** The table of migrations may have outlived the tables that they made. */
async function replaceDroppedTables(dataSource: DataSource): Promise<void> {
  const sql = `SELECT WHERE to_regclass('health.endpoints') IS NULL OR to_regclass('health.offsets') IS NULL`;
  if ((await select(dataSource.manager, sql)).length === 0) return;
  await dataSource.query('DROP TABLE IF EXISTS health.offsets, health.endpoints, health.migrations');
  await migrate(dataSource, schema);
}
