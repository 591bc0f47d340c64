import { topics, type FactOf, type Topic } from '@godwit/contracts';
import { Consumes, type Batch, type PartitionOwner, type Position } from '@godwit/kafka';
import { StoredOffsets } from '@godwit/postgres';
import { SETTINGS, type Settings } from '@godwit/runtime';
import { Controller, Inject, Injectable } from '@nestjs/common';
import { Payload } from '@nestjs/microservices';
import type { EntityManager } from 'typeorm';
import { LedgerStore } from './ledger.store.ts';
import { TimePartitions } from './time-partitions.ts';

/** Writes events and attempts to the log, in bulk. */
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
    return this.log(
      batch,
      (fact) => fact.kind === 'event_accepted',
      (event) => event.acceptedAt,
      (transaction, events) => this.store.addEvents(transaction, events),
    );
  }

  @Consumes(topics.attempts)
  attempts(@Payload() batch: Batch<typeof topics.attempts>): Promise<void> {
    return this.log(
      batch,
      (fact) => fact.kind === 'attempt_succeeded' || fact.kind === 'attempt_failed',
      (attempt) => attempt.startedAt,
      (transaction, attempts) => this.store.addAttempts(transaction, attempts),
    );
  }

  private async log<T extends Topic, F extends FactOf<T>>(
    batch: Batch<T>,
    isLogged: (fact: FactOf<T>) => fact is F,
    timeOf: (fact: F) => number,
    write: (transaction: EntityManager, facts: F[]) => Promise<void>,
  ): Promise<void> {
    // What is already past the retention would only bring a dropped partition back.
    const cutoff = Date.now() - this.settings.retentionMs;
    const toLog = (records: Batch<T>['records']) =>
      records.flatMap(({ facts }) => facts.filter(isLogged)).filter((fact) => timeOf(fact) >= cutoff);
    await this.partitions.cover(toLog(batch.records).map(timeOf));
    await this.offsets.apply(batch, (transaction, records) => write(transaction, toLog(records)));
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
