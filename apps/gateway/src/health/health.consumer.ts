import { topics, type HealthCheckpointed } from '@godwit/contracts';
import { Consumes, type Batch, type PartitionOwner, type Position } from '@godwit/kafka';
import { rowSet, StoredOffsets } from '@godwit/postgres';
import { Controller, Injectable } from '@nestjs/common';
import { DataSource, type EntityManager } from 'typeorm';
import { pause } from '../endpoints/endpoint-changes.ts';
import { EndpointEntity } from '../endpoints/endpoint.entity.ts';
import { EndpointsService } from '../endpoints/endpoints.service.ts';

/** Keeps a copy of which endpoints are degraded, so that showing one needs no other service, and carries out pauses. */
@Controller()
export class HealthConsumer {
  constructor(
    private readonly dataSource: DataSource,
    private readonly offsets: StoredOffsets,
    private readonly endpoints: EndpointsService,
  ) {}

  @Consumes(topics.health)
  async health(batch: Batch<typeof topics.health>): Promise<void> {
    // Before the offset moves: a crash here asks for the pause again.
    for (const checkpoint of latestOf(batch.records)) await this.pauseIfAsked(checkpoint);
    await this.offsets.apply(batch, (transaction, records) => copyStatuses(transaction, latestOf(records)));
  }

  private async pauseIfAsked({ organizationId, endpointId: id, health }: HealthCheckpointed): Promise<void> {
    if (health.status !== 'degraded' || !health.pauseRequested) return;
    // A new URL or a resume since the last failure overtakes the request.
    const holds = ({ paused, resetVersion }: EndpointEntity) =>
      !paused && resetVersion <= health.outage.endpointVersion;
    const found = await this.dataSource.manager.findOneBy(EndpointEntity, { organizationId, id });
    if (!found || !holds(found)) return;
    await this.endpoints.edit(
      organizationId,
      id,
      (endpoint, eventsEnd) => (holds(endpoint) ? pause(endpoint, eventsEnd, true) : []),
      () => undefined,
    );
  }
}

@Injectable()
export class HealthOffsets implements PartitionOwner {
  constructor(private readonly offsets: StoredOffsets) {}

  assign(partitions: number[]): Promise<Position[]> {
    return this.offsets.positions(topics.health, partitions);
  }
}

function latestOf(records: Batch<typeof topics.health>['records']): HealthCheckpointed[] {
  return [...new Map(records.flatMap(({ facts }) => facts).map((fact) => [fact.endpointId, fact])).values()];
}

async function copyStatuses(transaction: EntityManager, checkpoints: HealthCheckpointed[]): Promise<void> {
  const { sql, parameters } = rowSet(checkpoints, {
    id: ['text', ({ endpointId }) => endpointId],
    version: ['int4', ({ health }) => (health.status === 'degraded' ? health.outage.endpointVersion : null)],
  });
  // Also rows that seem to have the value already: a test may be about to commit another.
  await transaction.query(
    `UPDATE gateway.endpoints SET degraded_version = given.version FROM ${sql} WHERE endpoints.id = given.id`,
    parameters,
  );
}
