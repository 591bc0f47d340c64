import { topics } from '@godwit/contracts';
import { Cluster, type PartitionOwner, type Position } from '@godwit/kafka';
import { select, StoredOffsets } from '@godwit/postgres';
import { SETTINGS, type Settings } from '@godwit/runtime';
import { Inject, Injectable } from '@nestjs/common';
import { DataSource } from 'typeorm';
import { checkpointAgain } from './health.store.ts';
import { restorePartitions } from './restore-partitions.ts';

@Injectable()
export class HealthPartitions implements PartitionOwner {
  constructor(
    @Inject(SETTINGS) private readonly settings: Settings,
    private readonly cluster: Cluster,
    private readonly dataSource: DataSource,
    private readonly offsets: StoredOffsets,
  ) {}

  /** Empty tables do not mean a new install: starting from nothing could repeat emails and forget long outages. */
  async assign(partitions: number[], signal: AbortSignal): Promise<Position[]> {
    const known = await select<{ partition: number }>(this.dataSource.manager, 'SELECT partition FROM health.offsets');
    const unknown = partitions.filter((partition) => !known.some((row) => row.partition === partition));
    if (unknown.length > 0) await restorePartitions(this.settings, this.cluster, this.dataSource, unknown, signal);
    return this.offsets.positions(topics.attempts, partitions, checkpointAgain);
  }
}
