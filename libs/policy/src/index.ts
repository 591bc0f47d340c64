export { quotaDay, replayWindow } from './replay.ts';
export { retryWaitMs, type Failure, type Random, type RetryPolicy } from './retry.ts';
export { subscribes } from './subscription.ts';
export { isHealthFact, pauseDueAt, type HealthFact, type HealthPolicy } from './health/decide.ts';
export { foldHealth, initialHealth, type HealthStep } from './health/fold.ts';
export { HISTORY_LENGTH, isFlapping } from './health/history.ts';
export { changesOf, isEmpty, type Changes, type DeliveryKey, type SchedulerFact } from './waiting-changes.ts';
