import { select, takeTurn } from '@godwit/postgres';
import { Loop, SETTINGS, sweepIntervalMs, type Settings } from '@godwit/runtime';
import { Inject, Injectable, type OnModuleDestroy } from '@nestjs/common';
import { DataSource, type EntityManager } from 'typeorm';
import { newPeriod, periodAt, type Period } from './periods.ts';

const TABLES = ['attempts', 'events', 'kept_payloads', 'matches'];
const TURN = 'ledger partitions';

interface Partition extends Period {
  name: string;
}

/** Makes the log's partitions as rows need them, and drops them when all their rows are past the retention. */
@Injectable()
export class TimePartitions implements OnModuleDestroy {
  private known: Period[] = [];
  private readonly sweeping = new Loop('Dropping old partitions of the log', async () => {
    await this.dropExpired(Date.now());
    return sweepIntervalMs(this.settings.retentionMs);
  });

  constructor(
    @Inject(SETTINGS) private readonly settings: Settings,
    private readonly dataSource: DataSource,
  ) {}

  /** Makes sure that every time has its partitions. Call it outside the transaction that writes the rows. */
  async cover(times: number[]): Promise<void> {
    let last: Period | undefined;
    for (const time of times) {
      if (last && last.from <= time && time < last.to) continue;
      last = periodAt(this.known, time) ?? (await this.create(time));
    }
  }

  /** For a time that is covered. */
  startOfPeriod(time: number): number {
    return periodAt(this.known, time)?.from ?? time;
  }

  async dropExpired(now: number): Promise<void> {
    const cutoff = now - this.settings.retentionMs;
    this.known = this.known.filter(({ to }) => to > cutoff);
    for (const { name, to } of await partitionsOf(this.dataSource.manager)) {
      if (to > cutoff) continue;
      // A drop locks the parent table. One table at a time cannot deadlock, and a timeout keeps the queue behind it short.
      await this.dataSource.transaction(async (transaction) => {
        await takeTurn(transaction, TURN);
        await transaction.query(`SET LOCAL lock_timeout = '1s'; DROP TABLE IF EXISTS ledger.${name}`);
      });
    }
  }

  onModuleDestroy(): Promise<void> {
    return this.sweeping.stop();
  }

  private async create(time: number): Promise<Period> {
    const period = await this.dataSource.transaction(async (transaction) => {
      await takeTurn(transaction, TURN);
      const existing = await partitionsOf(transaction);
      const { from, to } = periodAt(existing, time) ?? newPeriod(existing, time, this.settings.retentionMs);
      for (const table of TABLES) {
        const name = `${table}_${from / 1000}_${to / 1000}`;
        if (existing.some((partition) => partition.name === name)) continue;
        // Unlike CREATE TABLE … PARTITION OF, attaching blocks neither readers nor writers.
        await transaction.query(`
          CREATE TABLE ledger.${name} (LIKE ledger.${table} INCLUDING ALL);
          ALTER TABLE ledger.${table} ATTACH PARTITION ledger.${name}
          FOR VALUES FROM ('${new Date(from).toISOString()}') TO ('${new Date(to).toISOString()}')`);
      }
      return { from, to };
    });
    this.known.unshift(period);
    return period;
  }
}

async function partitionsOf(db: EntityManager): Promise<Partition[]> {
  const rows = await select<{ name: string }>(
    db,
    `SELECT relname AS name FROM pg_class
     WHERE relnamespace = 'ledger'::regnamespace AND relispartition AND relkind = 'r'`,
  );
  return rows.map(({ name }) => {
    const [from = 0, to = 0] = name.split('_').slice(-2).map(Number);
    return { name, from: from * 1000, to: to * 1000 };
  });
}
