import { AsyncLocalStorage } from 'node:async_hooks';
import { createHash, hash, randomUUID } from 'node:crypto';
import { derivedId, newId, type IdPrefix } from '@godwit/contracts';
import { isDatabaseUnavailable } from '@godwit/postgres';
import { describeError, log, SecretBox } from '@godwit/runtime';
import { Injectable } from '@nestjs/common';
import type { EntityManager } from 'typeorm';
import { ApiError } from '../api/api-error.ts';
import type { Outcome, Running } from '../api/call-runner.ts';
import { parseExactly } from '../api/exact-json.ts';
import { organizationId } from '../api/fields.ts';
import { EndpointOutbox } from '../endpoints/endpoint.outbox.ts';
import { IdempotencyStore, LEASE_MS, type Earlier, type Run } from './idempotency.store.ts';

type Stored<T> = { answer: Outcome<T> } | { refusal: Pick<ApiError, 'name' | 'message' | 'param' | 'details'> };

/** Runs a call once for each `Idempotency-Key`, and gives its answer or refusal to every repeat. */
@Injectable()
export class Idempotency {
  private readonly running = new AsyncLocalStorage<Run & { seed: string }>();

  constructor(
    private readonly store: IdempotencyStore,
    private readonly box: SecretBox,
    private readonly outbox: EndpointOutbox,
  ) {}

  async once<T>(key: string, call: Running, work: () => Promise<Outcome<T>>): Promise<Outcome<T>> {
    const run = runOf(key, call);
    const begun = await this.store.begin(run).catch((error: unknown) => {
      if (!isDatabaseUnavailable(error)) throw error;
      throw new ApiError('IdempotencyUnavailable', 'The database is not available, so nothing was done. Try again.');
    });
    if (!('seed' in begun)) return this.replay(run, begun, call);

    const renewing = setInterval(() => void this.store.renew(run).catch(report), LEASE_MS / 4);
    let stored: Stored<T> | undefined;
    try {
      stored = { answer: await this.running.run({ ...run, ...begun }, work) };
      return stored.answer;
    } catch (error) {
      // A 429 or a 5xx asks for another try, which the same key must allow, unless an answer was kept.
      if (error instanceof ApiError && error.status < 500 && error.status !== 429)
        stored = { refusal: { name: error.name, message: error.message, param: error.param, details: error.details } };
      throw error;
    } finally {
      clearInterval(renewing);
      // After a failure or a crash here, the lease runs out and the key is free again.
      await (stored ? this.store.finish(run, this.seal(run, stored)) : this.store.release(run)).catch(report);
    }
  }

  /**
   * Stores `body` as the answer to the present call, if that has a key, in the transaction that makes its change. So no
   * failure or crash after the commit can make a repeat do the change again.
   */
  async keep<T>(transaction: EntityManager, body: T): Promise<T> {
    const run = this.running.getStore();
    if (run && !(await this.store.finish(run, this.seal(run, { answer: { body } }), transaction)))
      throw new ApiError('RequestInProgress', 'A repeat of this request has taken over its Idempotency-Key.');
    return body;
  }

  /** An id for what the present call makes elsewhere. Every try gets the same one, so that a repeat can be recognized. */
  id(prefix: IdPrefix): string {
    const run = this.running.getStore();
    return run ? derivedId(prefix, run.seed) : newId(prefix);
  }

  private seal(run: Run, stored: Stored<unknown>): string {
    return this.box.seal(JSON.stringify(stored), run.id);
  }

  private async replay<T>(
    run: Run,
    { requestHash, sealedAnswer }: Earlier,
    { onReplay }: Running,
  ): Promise<Outcome<T>> {
    if (requestHash !== run.requestHash)
      throw new ApiError('IdempotencyKeyReuse', 'This Idempotency-Key was used for another request. Make a new one.');
    if (sealedAnswer === null)
      throw new ApiError('RequestInProgress', 'The first request with this Idempotency-Key is still running.');
    const stored = parseExactly(this.box.open(sealedAnswer, run.id)) as Stored<T>;
    // Rule D8: the first run may have ended before Kafka had its change.
    await this.outbox.announced();
    onReplay();
    if (!('refusal' in stored)) return stored.answer;
    const { name, message, param, details } = stored.refusal;
    throw new ApiError(name, message, param, details);
  }
}

function runOf(key: string, { operation, grant, params, content }: Running): Run {
  const inPath = operation.path.startsWith('/v1/organizations/') ? organizationId.safeParse(params.id).data : undefined;
  return {
    id: hash('sha256', JSON.stringify([grant.caller.keyId, grant.organizationId, key]), 'base64url'),
    token: randomUUID(),
    organizationId: grant.organizationId ?? inPath ?? null,
    // The key, which is not stored, salts the hash: a body can hold a password.
    requestHash: createHash('sha256')
      .update(JSON.stringify([key, operation.name, params]))
      .update(content)
      .digest('base64url'),
  };
}

function report(error: unknown): void {
  log.warn({ error: describeError(error) }, 'An Idempotency-Key could not be updated');
}
