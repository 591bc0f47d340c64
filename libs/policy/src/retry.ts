import { retryAfterMs } from './retry-after.ts';

/** How long to wait, in whole milliseconds, before the next attempt; undefined after the last. Rules R1 to R5. */
export function retryWaitMs(policy: RetryPolicy, failure: Failure, random: Random): number | undefined {
  const scheduledMs = policy.scheduleMs[failure.attemptNumber - 1];
  if (scheduledMs === undefined) return undefined;

  const throttled = failure.timedOut || failure.statusCode === 429;
  const leastMs = throttled ? Math.max(scheduledMs, policy.throttleWaitMs) : scheduledMs;
  const askedMs = retryAfterMs(failure.retryAfter, failure.at) ?? 0;
  const waitMs = Math.min(Math.max(askedMs, leastMs), 2 * leastMs);
  return Math.round(waitMs * (1 + JITTER * (2 * random() - 1)));
}

const JITTER = 0.2;

export interface RetryPolicy {
  /** The wait after the first failed attempt, after the second, and so on. */
  scheduleMs: readonly number[];
  /** The least wait after a 429 or a timeout. */
  throttleWaitMs: number;
}

export interface Failure {
  /** 1 for the first attempt. */
  attemptNumber: number;
  /** When it failed, in Unix milliseconds. */
  at: number;
  statusCode: number | null;
  timedOut: boolean;
  /** The answer's `Retry-After` header. */
  retryAfter: string | undefined;
}

/** A number from 0 up to 1, like `Math.random`. */
export type Random = () => number;
