export { retryWaitMs, type Failure, type Random, type RetryPolicy } from './retry.ts';
export { subscribes } from './subscription.ts';
