import { sleep } from '@godwit/runtime';
import { Injectable } from '@nestjs/common';
import { Access } from '../access/access.ts';
import type { Grant } from '../access/caller.ts';
import { Idempotency } from '../idempotency/idempotency.ts';
import { Allowance } from './allowance.ts';
import { ApiError } from './api-error.ts';
import { checkIdempotencyKey } from './check-call.ts';
import type { Operation } from './operation.ts';
import { ReadPace } from './read-pace.ts';

const MOST_CALLS = 2000;
const MOST_CALLS_OF_ORGANIZATION = 32;

export interface Running {
  operation: Operation;
  grant: Grant;
  /** The parameters of the path, not yet checked. */
  params: Record<string, unknown>;
  idempotencyKey: string | undefined;
  /** The rest of what was sent: equal for a repeat, and for nothing else. */
  content: string | Buffer;
  /** Called when the answer, or the error thrown, is a stored one. */
  onReplay: () => void;
}

/** A call's answer, which must survive JSON. Without `status`, it has its operation's. */
export interface Outcome<T> {
  body: T;
  status?: number;
}

/** What surrounds every call but publishing, in any interface: bounds, a fresh look at the key, and idempotency. */
@Injectable()
export class CallRunner {
  private readonly ofCustomers = new Allowance(MOST_CALLS, MOST_CALLS_OF_ORGANIZATION);
  private readonly ofOperator = new Allowance(MOST_CALLS, MOST_CALLS);
  private readonly readPace = new ReadPace();

  constructor(
    private readonly access: Access,
    private readonly idempotency: Idempotency,
  ) {}

  async run<T>(call: Running, work: () => Promise<Outcome<T>>): Promise<Outcome<T>> {
    const key = checkIdempotencyKey(call.operation, call.idempotencyKey);
    const own = call.grant.caller.organizationId;
    const [allowance, holder] = own === null ? [this.ofOperator, ''] : [this.ofCustomers, own];
    if (!allowance.take(holder, 1))
      throw new ApiError('TooManyRequests', 'Too many calls are under way at once. Try again shortly.');
    try {
      const waitMs = own !== null && call.operation.method === 'GET' ? this.readPace.waitMs(own, performance.now()) : 0;
      if (waitMs > 0) await sleep(waitMs);
      await this.access.confirm(call.grant.caller);
      return await (key === undefined ? work() : this.idempotency.once(key, call, work));
    } finally {
      allowance.giveBack(holder, 1);
    }
  }
}
