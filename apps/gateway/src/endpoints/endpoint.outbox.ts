import {
  ENDPOINTS_COMPLETE,
  endpointSaved,
  topics,
  type EndpointDeleted,
  type EndpointSaved,
  type OrganizationDeleted,
  type TestSucceeded,
} from '@godwit/contracts';
import { Cluster, FactWriter, KafkaUnavailableError } from '@godwit/kafka';
import { select, takeTurn } from '@godwit/postgres';
import { Loop, within } from '@godwit/runtime';
import { Injectable, type OnApplicationShutdown } from '@nestjs/common';
import { DataSource, type EntityManager } from 'typeorm';
import { GroupCommit } from '../group-commit.ts';
import { findOrganization } from '../organizations/find-organization.ts';
import type { HealthInput } from './endpoint-changes.ts';
import { EndpointEntity } from './endpoint.entity.ts';

const TIMEOUT = { timeoutMs: 4000 };
const TURN = 'gateway outbox';
const ROWS_PER_TRANSACTION = 500;
const LEFTOVER_INTERVAL_MS = 3000;

export interface Writes {
  transaction: EntityManager;
  announce: (fact: Announcement) => Promise<void>;
  save: (endpoint: EndpointEntity) => Promise<void>;
  remove: (endpoint: EndpointEntity) => Promise<void>;
}

export interface Change extends Writes {
  /** Where the organization's partition of `events` ended before this change. */
  eventsEnd: number;
}

type Announcement = EndpointSaved | EndpointDeleted | OrganizationDeleted | HealthInput | TestSucceeded;

/** The one way to change endpoints: in the database and in Kafka, or in neither. */
@Injectable()
export class EndpointOutbox implements OnApplicationShutdown {
  private readonly writers;
  private readonly flushing = new GroupCommit<void>(
    (queue) => queue.splice(0),
    () => this.flush(),
  );
  private readonly leftovers = new Loop('Announcing changes to endpoints', async () => {
    await this.announced();
    return LEFTOVER_INTERVAL_MS;
  });

  constructor(
    private readonly cluster: Cluster,
    private readonly dataSource: DataSource,
  ) {
    this.writers = {
      endpoints: new FactWriter(cluster, topics.endpoints, TIMEOUT),
      events: new FactWriter(cluster, topics.events, TIMEOUT),
      deliveries: new FactWriter(cluster, topics.deliveries, TIMEOUT),
      attempts: new FactWriter(cluster, topics.attempts, TIMEOUT),
    };
  }

  /** Runs `work` with the organization locked. When this resolves, the change holds for everything published later. */
  async change<T>(organizationId: string, work: (change: Change) => Promise<T>): Promise<T> {
    // Also shows that Kafka is away before anything has changed.
    const eventsEnd = await within(
      TIMEOUT.timeoutMs,
      this.cluster.endOffset(topics.events, this.cluster.partitionOf(organizationId)),
      () => new KafkaUnavailableError(),
    );
    return this.write(async (writes) => {
      await findOrganization(writes.transaction, organizationId, 'lock');
      return work({ ...writes, eventsEnd });
    });
  }

  /** Runs `work` in a transaction, and then announces all that waits. */
  async write<T>(work: (writes: Writes) => Promise<T>): Promise<T> {
    const result = await this.dataSource.transaction((transaction) => work(writesIn(transaction)));
    // After a crash or a failure here, the loop over leftovers finishes the change.
    await this.announced();
    return result;
  }

  /** Resolves once Kafka has every change that was committed before. */
  announced(): Promise<void> {
    return this.flushing.join();
  }

  /** Runs `work` while no gateway announces anything, and then announces all that waits. */
  repair<T>(work: (writes: Writes) => Promise<T>): Promise<T> {
    return this.write(async (writes) => {
      await takeTurn(writes.transaction, TURN);
      return work(writes);
    });
  }

  /** Tells dispatchers that an endpoint which `endpoints` lacks does not exist. */
  declareComplete(): Promise<void> {
    return this.writers.endpoints.mark(ENDPOINTS_COMPLETE);
  }

  async onApplicationShutdown(): Promise<void> {
    for (const writer of Object.values(this.writers)) writer.close();
    await this.leftovers.stop();
  }

  private async flush(): Promise<void> {
    let rows;
    do {
      rows = await this.dataSource.transaction(async (transaction) => {
        // One gateway at a time, since compaction keeps whichever record of an endpoint comes last.
        await takeTurn(transaction, TURN);
        const taken = await select<{ fact: Announcement }>(
          transaction,
          `WITH taken AS (
             DELETE FROM gateway.outbox
             WHERE id IN (SELECT id FROM gateway.outbox ORDER BY id LIMIT ${ROWS_PER_TRANSACTION}) RETURNING *)
           SELECT fact FROM taken ORDER BY id`,
        );
        await this.announce(taken.map(({ fact }) => fact));
        return taken.length;
      });
    } while (rows === ROWS_PER_TRANSACTION);
  }

  private async announce(facts: Announcement[]): Promise<void> {
    const { events, attempts } = this.writers;
    // First, so that health hears of a change before any attempt that was made with it.
    await attempts.appendAll(facts.filter((fact) => fact.kind !== 'endpoint_saved'));
    const configurations = facts.filter((fact) => fact.kind === 'endpoint_saved' || fact.kind === 'endpoint_deleted');
    await Promise.all(configurations.map((fact) => this.configure(fact)));
    await events.appendAll(facts.filter((fact) => fact.kind === 'organization_deleted'));
  }

  private async configure(fact: EndpointSaved | EndpointDeleted): Promise<void> {
    const { endpoints, events, deliveries } = this.writers;
    const { organizationId, endpointId } = fact;
    const endpointsOffset = await (fact.kind === 'endpoint_saved'
      ? endpoints.put(endpointId, fact)
      : endpoints.remove(endpointId, organizationId));
    const changed = { kind: 'endpoints_changed', organizationId, endpointsOffset } as const;
    await Promise.all([events.append(changed), deliveries.append(changed)]);
  }
}

function writesIn(transaction: EntityManager): Writes {
  const announce = (fact: Announcement) => transaction.query('INSERT INTO gateway.outbox (fact) VALUES ($1)', [fact]);
  return {
    transaction,
    announce,
    save: async (endpoint) => {
      await transaction.save(endpoint);
      await announce(savedFact(endpoint));
    },
    remove: async ({ id, organizationId }) => {
      await transaction.delete(EndpointEntity, { id });
      await announce({ kind: 'endpoint_deleted', organizationId, endpointId: id, at: Date.now() });
    },
  };
}

/** The schema keeps only what dispatchers need. */
function savedFact(endpoint: EndpointEntity): EndpointSaved {
  return endpointSaved.parse(Object.assign({ kind: 'endpoint_saved', endpointId: endpoint.id }, endpoint));
}
