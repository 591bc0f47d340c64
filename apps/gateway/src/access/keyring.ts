import { epochMs, select } from '@godwit/postgres';
import { Loop, required, SETTINGS, sleep, within, type Settings } from '@godwit/runtime';
import { Inject, Injectable, type OnModuleDestroy } from '@nestjs/common';
import { ApiError } from '../api/api-error.ts';
import { GroupCommit } from '../group-commit.ts';
import { ReservedPool } from '../reserved-pool.ts';
import type { Caller } from './caller.ts';
import { couldBeKey, hashOf } from './key-text.ts';

const RECHECK_INTERVAL_MS = 1000;
/** How long an organization's key works without the database's word. */
const TRUST_MS = 4000;
const IDLE_MS = 60_000;
const MOST_REMEMBERED = 5000;
const MOST_WAITING = 2000;
const LOOK_UP_TIMEOUT_MS = 4000;
const REST_AFTER_UNKNOWN_MS = 20;

const admin: Caller = { kind: 'admin', keyId: 'admin', organizationId: null, readOnly: false, expiresAt: null };

interface Remembered {
  caller: Caller;
  confirmedAt: number;
  usedAt: number;
}

/**
 * The keys in use, checked against the database every second. They are found by their text: V8 hashes it with a random
 * seed and compares characters only where the hashes agree, so timing does not tell how close a guess was.
 */
@Injectable()
export class Keyring implements OnModuleDestroy {
  /** The admin key and publisher keys, which are few, and go on working while the database is away. */
  private readonly operators = new Map<string, Caller>();
  private readonly customers = new Map<string, Remembered>();
  /** One query at a time, so a flood of unknown keys takes one connection, and an older answer never wins. */
  private readonly checking = new GroupCommit<string[]>(
    (queue) => queue.splice(0),
    (waiters) => this.check(new Set(waiters.flatMap(({ item }) => item))),
  );
  private readonly rechecking = new Loop('Checking for revoked keys', async () => {
    await this.recheck();
    return RECHECK_INTERVAL_MS;
  });
  private waiting = 0;
  private restUntil = 0;

  constructor(
    @Inject(SETTINGS) settings: Settings,
    private readonly pool: ReservedPool,
  ) {
    this.operators.set(required(settings, 'adminKey'), admin);
  }

  known(key: string): Caller | undefined {
    const operator = this.operators.get(key);
    if (operator) return operator;
    const customer = this.customers.get(key);
    if (!customer) return undefined;
    customer.usedAt = performance.now();
    return customer.usedAt - customer.confirmedAt < TRUST_MS ? customer.caller : undefined;
  }

  async lookUp(key: string): Promise<Caller | undefined> {
    if (!couldBeKey(key)) return undefined;
    if (this.waiting >= MOST_WAITING) throw cannotCheck();
    this.waiting++;
    const checked = this.checking.join([key]).finally(() => this.waiting--);
    await within(LOOK_UP_TIMEOUT_MS, checked, cannotCheck);
    return this.operators.get(key) ?? this.customers.get(key)?.caller;
  }

  /** When this resolves, no key that was deleted before the call works on this gateway. */
  async recheck(): Promise<void> {
    await this.checking.join([]);
    const idleBefore = performance.now() - IDLE_MS;
    for (const [key, { usedAt }] of this.customers)
      if (usedAt < idleBefore || this.customers.size > MOST_REMEMBERED) this.customers.delete(key);
    const stored = [...this.operators].flatMap(([key, caller]) => (caller === admin ? [] : key));
    await this.checking.join([...stored, ...this.customers.keys()]);
  }

  onModuleDestroy(): Promise<void> {
    return this.rechecking.stop();
  }

  private async check(keys: Set<string>): Promise<void> {
    if (keys.size === 0) return;
    if (performance.now() < this.restUntil) await sleep(REST_AFTER_UNKNOWN_MS);
    const byHash = new Map([...keys].map((key) => [hashOf(key), key]));
    const confirmedAt = performance.now();
    const rows = await select<Caller & { hash: string }>(
      this.pool.manager,
      `SELECT hash, kind, id AS "keyId", organization_id AS "organizationId", read_only AS "readOnly",
         ${epochMs('expires_at')} AS "expiresAt"
       FROM gateway.keys WHERE hash = ANY ($1)`,
      [[...byHash.keys()]],
    );
    const found = new Map(rows.map(({ hash, ...caller }) => [hash, caller]));
    for (const [hash, key] of byHash) {
      const caller = found.get(hash);
      if (!caller) {
        this.operators.delete(key);
        this.customers.delete(key);
        this.restUntil = performance.now() + REST_AFTER_UNKNOWN_MS;
      } else if (caller.kind === 'publisher') {
        this.operators.set(key, caller);
      } else {
        this.customers.set(key, { caller, confirmedAt, usedAt: this.customers.get(key)?.usedAt ?? confirmedAt });
      }
    }
  }
}

function cannotCheck(): ApiError {
  return new ApiError('ServiceUnavailable', 'This key cannot be checked at the moment. Try again shortly.');
}
