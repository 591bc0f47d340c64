import { topics, type FactOf, type Topic } from '@godwit/contracts';
import { Consumes, type Batch, type PartitionOwner, type Position } from '@godwit/kafka';
import { BY_INDEX, StoredOffsets } from '@godwit/postgres';
import { SETTINGS, type Settings } from '@godwit/runtime';
import { Controller, Inject, Injectable } from '@nestjs/common';
import { Payload } from '@nestjs/microservices';
import type { EntityManager } from 'typeorm';
import { noteDeletions, type Deletions } from './deletions.ts';
import { isResult, timeOf } from './delivery-state.ts';
import { LedgerStore } from './ledger.store.ts';
import { TimePartitions } from './time-partitions.ts';
import { trackDeliveries } from './track-deliveries.ts';
import { addTallies } from './tallies.ts';

type LoggedTopic = typeof topics.events | typeof topics.attempts;

/** Writes events and what became of them to the log, in bulk. */
@Controller()
export class LedgerConsumer {
  constructor(
    @Inject(SETTINGS) private readonly settings: Settings,
    private readonly offsets: StoredOffsets,
    private readonly partitions: TimePartitions,
    private readonly store: LedgerStore,
  ) {}

  @Consumes(topics.events)
  events(@Payload() batch: Batch<typeof topics.events>): Promise<void> {
    return this.log(batch, async (transaction, facts, isCurrent) => {
      const events = facts.filter((fact) => fact.kind === 'event_accepted').filter(isCurrent);
      await this.store.addEvents(transaction, events);
      await addTallies(transaction, events);
    });
  }

  @Consumes(topics.attempts)
  attempts(@Payload() batch: Batch<typeof topics.attempts>): Promise<void> {
    return this.log(batch, async (transaction, facts, isCurrent, deletions) => {
      const matches = facts.filter((fact) => fact.kind === 'event_matched');
      const results = facts.filter(isResult);
      const fresh = await this.store.addMatches(transaction, matches.filter(isCurrent));
      // A match that is too old to be listed still opens deliveries, whose attempts may come now.
      const opened = [...fresh, ...matches.filter((match) => !isCurrent(match))];
      const acknowledged = await trackDeliveries(transaction, opened, results, deletions);
      const current = results.filter(isCurrent);
      await this.store.addAttempts(transaction, current, acknowledged);
      await this.store.keepPayloads(transaction, current);
      await addTallies(transaction, current);
    });
  }

  private async log<F extends FactOf<LoggedTopic>>(
    batch: Batch<Topic<F>>,
    write: (
      transaction: EntityManager,
      facts: F[],
      isCurrent: (fact: F) => boolean,
      deletions: Deletions,
    ) => Promise<void>,
  ): Promise<void> {
    // What is already past the retention would only bring a dropped partition back.
    const cutoff = Date.now() - this.settings.retentionMs;
    const isCurrent = (fact: F) => timeOf(fact) >= cutoff;
    const factsIn = (records: typeof batch.records): F[] => records.flatMap(({ facts }) => facts);
    await this.partitions.cover(factsIn(batch.records).filter(isCurrent).map(timeOf));
    await this.offsets.apply(batch, async (transaction, records) => {
      await transaction.query(BY_INDEX);
      const facts = factsIn(records);
      const deletions = await noteDeletions(transaction, facts);
      await write(
        transaction,
        facts.filter((fact) => !deletions.erases(fact)),
        isCurrent,
        deletions,
      );
    });
  }
}

@Injectable()
export class LedgerOffsets implements PartitionOwner {
  constructor(private readonly offsets: StoredOffsets) {}

  async assign(partitions: number[]): Promise<Position[]> {
    return [
      ...(await this.offsets.positions(topics.events, partitions)),
      ...(await this.offsets.positions(topics.attempts, partitions)),
    ];
  }
}
