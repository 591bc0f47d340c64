import { topics, type EndpointSaved } from '@godwit/contracts';
import { Cluster, readBatchesToEnd, type OffsetRange } from '@godwit/kafka';
import { select } from '@godwit/postgres';
import { BackOff, log, StartupError } from '@godwit/runtime';
import { Injectable, type OnApplicationBootstrap } from '@nestjs/common';
import type { EntityManager } from 'typeorm';
import { OrganizationEntity } from '../organizations/organization.entity.ts';
import { EndpointVault } from './endpoint-vault.ts';
import { EndpointEntity } from './endpoint.entity.ts';
import { EndpointOutbox, type Writes } from './endpoint.outbox.ts';
import { Resealer } from './resealer.ts';

const READ_PATIENCE_MS = 120_000;
const ENDPOINTS_PER_ROUND = 500;

/** What `endpoints` holds of one endpoint. */
type Latest = EndpointSaved | 'deleted';
type Announced = Map<string, Latest>;

interface Stored {
  organizationId: string;
  /** Null if only its deletion is left, in the outbox. */
  version: number | null;
  highestOffset: number;
  /** A change of it is on its way to Kafka. */
  pending: boolean;
}

/**
 * The table and the `endpoints` topic differ only after one of them was lost or restored. Before the gateway takes its
 * first event, this brings the one that is behind up to the other, or events would be accepted and match nothing.
 */
@Injectable()
export class EndpointRecovery implements OnApplicationBootstrap {
  constructor(
    private readonly cluster: Cluster,
    private readonly outbox: EndpointOutbox,
    private readonly vault: EndpointVault,
    private readonly resealer: Resealer,
  ) {}

  async onApplicationBootstrap(): Promise<void> {
    const backOff = new BackOff('Comparing the endpoints in Kafka and PostgreSQL');
    for (;;) {
      try {
        await this.recover();
        await this.resealer.sealClearPasswords();
        return;
      } catch (error) {
        if (error instanceof StartupError) throw error;
        await backOff.failed(error);
      }
    }
  }

  private async recover(): Promise<void> {
    const announced: Announced = new Map();
    const next = new Map(Array.from({ length: this.cluster.partitions }, (_, partition) => [partition, 0]));
    // The long read comes first, so that other gateways' changes are held up only for what is left.
    await this.read(announced, next);
    let mended;
    do {
      mended = await this.outbox.repair(async (writes) => {
        await this.read(announced, next);
        return this.mend(writes, announced);
      });
      if (mended > 0) log.warn({ endpoints: mended }, 'Kafka and PostgreSQL differed, and were brought into line');
    } while (mended === ENDPOINTS_PER_ROUND);
    await this.outbox.declareComplete();
  }

  private async read(announced: Announced, next: Map<number, number>): Promise<void> {
    const signal = AbortSignal.timeout(READ_PATIENCE_MS);
    await readBatchesToEnd(this.cluster, topics.endpoints, next, signal, ({ partition, records, nextOffset }) => {
      next.set(partition, nextOffset);
      for (const { key, tombstone, facts } of records) {
        const [known, [fact]] = [announced.get(key), facts];
        if (tombstone) announced.set(key, 'deleted');
        // The outbox of a restored database may have announced an old version again.
        else if (fact && known !== 'deleted' && (known?.version ?? 0) < fact.version) announced.set(key, fact);
      }
    });
  }

  /** Answers how many endpoints it changed. */
  private async mend(writes: Writes, announced: Announced): Promise<number> {
    const { transaction } = writes;
    const stored = await readStored(transaction);
    // Read after the table, so that no sound row can point beyond these ends.
    const events = await this.cluster.ranges(topics.events);
    const eventsEnd = (organizationId: string) => (events[this.cluster.partitionOf(organizationId)] as OffsetRange).end;
    const ids = [...new Set([...stored.keys(), ...announced.keys()])]
      .filter((id) => differ(stored.get(id), announced.get(id), eventsEnd))
      .slice(0, ENDPOINTS_PER_ROUND);
    for (const id of ids) {
      const row = await transaction.findOne(EndpointEntity, { where: { id }, lock: { mode: 'pessimistic_write' } });
      const fact = announced.get(id);
      if (fact === 'deleted') {
        if (row) await writes.remove(row);
      } else if (fact && fact.version > (row?.version ?? 0)) {
        await writes.save(await this.adopted(transaction, fact, row));
      } else if (row) {
        await writes.save(withinLog(row, eventsEnd(row.organizationId)));
      }
    }
    return ids.length;
  }

  /** Kafka holds all that delivering needs. It has no descriptions, and of an organization only the id. */
  private async adopted(db: EntityManager, fact: EndpointSaved, row: EndpointEntity | null): Promise<EndpointEntity> {
    const { kind, endpointId, version, sealedPassword = null, ...configuration } = fact;
    const now = new Date();
    const { organizationId: id } = fact;
    const organization = { id, name: id, ownerEmails: [], createdAt: now, updatedAt: now };
    await db.createQueryBuilder().insert().into(OrganizationEntity).values(organization).orIgnore().execute();
    const endpoint = Object.assign(
      row ?? db.create(EndpointEntity, { id: endpointId, description: '', degradedVersion: null, createdAt: now }),
      configuration,
      // Any of the lost changes may have been a resume, after which an older request to pause must be refused.
      { version: version + 1, resetVersion: version, sealedPassword, updatedAt: now },
    );
    this.vault.describe(endpoint);
    return endpoint;
  }
}

/** One statement, so that a change is seen with its row in the outbox or not at all. */
async function readStored(db: EntityManager): Promise<Map<string, Stored>> {
  const rows = await select<Stored & { id: string }>(
    db,
    `SELECT id, organization_id AS "organizationId", version, pending IS NOT NULL AS pending,
       greatest(first_event_offset, (last_pause ->> 'from')::bigint, (last_pause ->> 'to')::bigint) AS "highestOffset"
     FROM gateway.endpoints
     FULL JOIN (SELECT DISTINCT fact ->> 'endpointId' AS id, true AS pending FROM gateway.outbox) waiting USING (id)`,
  );
  return new Map(rows.map((row) => [row.id, row]));
}

function differ(row: Stored | undefined, fact: Latest | undefined, eventsEnd: (organizationId: string) => number) {
  if (!row) return fact !== 'deleted';
  if (row.version === null) return false;
  if (fact === 'deleted' || row.highestOffset > eventsEnd(row.organizationId)) return true;
  const version = fact?.version ?? 0;
  return version > row.version || (version < row.version && !row.pending);
}

/** Offsets beyond the end of `events` point into a log that is gone, and would make the endpoint miss new events. */
function withinLog(endpoint: EndpointEntity, end: number): EndpointEntity {
  const { firstEventOffset, lastPause: pause } = endpoint;
  endpoint.version++;
  endpoint.firstEventOffset = Math.min(firstEventOffset, end);
  endpoint.lastPause = pause && { from: Math.min(pause.from, end), to: pause.to && Math.min(pause.to, end) };
  return endpoint;
}
