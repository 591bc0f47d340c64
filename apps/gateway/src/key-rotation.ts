import { select } from '@godwit/postgres';
import { log, Loop, SecretBox, SETTINGS, type Settings } from '@godwit/runtime';
import { Inject, Injectable, type OnModuleDestroy, type OnModuleInit } from '@nestjs/common';
import { DataSource } from 'typeorm';
import { Resealer } from './endpoints/resealer.ts';
import { IdempotencyStore } from './idempotency/idempotency.store.ts';

const ORGANIZATIONS_PER_STEP = 500;
const ANNOUNCING_WAIT_MS = 500;
/** A gateway that has not been restarted yet still seals with the previous key. */
const RECHECK_MS = 60_000;

/** Every sealed value of every endpoint. */
const SEALED = `(
  SELECT organization_id, secret ->> 'sealed' AS sealed FROM gateway.endpoints, jsonb_array_elements(secrets) secret
  UNION ALL SELECT organization_id, sealed_headers FROM gateway.endpoints WHERE sealed_headers IS NOT NULL
  UNION ALL SELECT organization_id, sealed_password FROM gateway.endpoints WHERE sealed_password IS NOT NULL) stored`;

/** Checks the encryption key at start, and moves what the previous key sealed to the present one. */
@Injectable()
export class KeyRotation implements OnModuleInit, OnModuleDestroy {
  private rotating: Loop | undefined;
  private stopping = false;
  private reported = false;

  constructor(
    @Inject(SETTINGS) private readonly settings: Settings,
    private readonly dataSource: DataSource,
    private readonly box: SecretBox,
    private readonly resealer: Resealer,
    private readonly answers: IdempotencyStore,
  ) {}

  /** A wrong key stops the start, before anything is sealed with it. So does a previous key that was removed early. */
  async onModuleInit(): Promise<void> {
    const unknown = await select(
      this.dataSource.manager,
      `SELECT FROM ${SEALED} WHERE NOT sealed ^@ ANY ($1) LIMIT 1`,
      [this.box.knownPrefixes],
    );
    if (unknown.length > 0) throw SecretBox.wrongKey();
    if (this.settings.previousEncryptionKey) this.rotating = new Loop('Changing the encryption key', () => this.step());
  }

  async onModuleDestroy(): Promise<void> {
    this.stopping = true;
    await this.rotating?.stop();
  }

  private async step(): Promise<number> {
    const { manager } = this.dataSource;
    const behind = await select<{ id: string }>(
      manager,
      `SELECT DISTINCT organization_id AS id FROM ${SEALED} WHERE NOT sealed ^@ $1 LIMIT ${ORGANIZATIONS_PER_STEP}`,
      [this.box.prefix],
    );
    for (const { id } of behind) if (!this.stopping) await this.resealer.reseal(id);
    const answers = await this.answers.reseal(this.box);
    if (behind.length + answers > 0) {
      this.reported = false;
      return 0;
    }
    if (this.reported) return RECHECK_MS;

    // Dispatchers read the secrets from Kafka.
    const unannounced = await select(manager, `SELECT FROM gateway.outbox WHERE fact ? 'secrets' LIMIT 1`);
    if (unannounced.length > 0) return ANNOUNCING_WAIT_MS;
    this.reported = true;
    log.info('Every secret is encrypted with the new key: GODWIT_ENCRYPTION_KEY_PREVIOUS can be removed');
    return RECHECK_MS;
  }
}
