import type {
  AttemptFailed,
  DeliveryExpired,
  DeliveryMissed,
  DeliveryState,
  FactOf,
  Outcome,
  topics,
} from '@godwit/contracts';

export type LogFact = FactOf<typeof topics.events> | FactOf<typeof topics.attempts>;

/** What can change the state of a delivery. */
export type Result = Exclude<Outcome, { kind: 'delivery_deferred' }> | DeliveryExpired;

/** Rule L4. A redelivery that does not succeed leaves the automatic attempts as they were (P5). */
export function stateAfter(state: DeliveryState, result: Result): DeliveryState {
  if (state === 'delivered' || result.kind === 'attempt_succeeded') return 'delivered';
  if (result.replayId) return state === 'missed' && result.kind === 'attempt_failed' ? 'failed' : state;
  if (result.kind === 'delivery_cancelled') return state === 'pending' ? 'cancelled' : state;
  if (result.kind === 'attempt_failed') return result.nextAttemptAt === null ? 'failed' : 'pending';
  return 'missed';
}

export function isResult(fact: LogFact): fact is Result {
  return 'eventId' in fact && 'endpointId' in fact && fact.kind !== 'delivery_deferred';
}

/** What makes a delivery eligible for a replay, and keeps its payload. A redelivery that was not made is neither. */
export function isSetback(result: Result): result is AttemptFailed | DeliveryMissed | DeliveryExpired {
  return result.kind === 'attempt_failed' || ('body' in result && !result.replayId);
}

/** The time that the retention counts from; 0 for a fact that has none. */
export function timeOf(fact: LogFact): number {
  if ('startedAt' in fact) return fact.startedAt;
  if ('acceptedAt' in fact) return fact.acceptedAt;
  return isResult(fact) ? fact.at : 0;
}
