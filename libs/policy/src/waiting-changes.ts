import type { FactOf, Outcome, topics } from '@godwit/contracts';

export interface DeliveryKey {
  endpointId: string;
  eventId: string;
  replayId?: string;
}

export interface Waiting extends DeliveryKey {
  organizationId: string;
  eventType: string;
  attemptNumber: number;
  dueAt: number;
  body: Buffer;
}

/** What a run of facts means for the table of waiting deliveries. Applied in this order, an end wins over the rest. */
export interface Changes {
  /** Only a first outcome makes a row, so a late failure cannot revive a chain that has ended. */
  added: Waiting[];
  /** These count only while the row still waits for that attempt. */
  failed: (DeliveryKey & { attemptNumber: number; dueAt: number })[];
  /** Released, and given back without an attempt. These count only for that release. */
  returned: (DeliveryKey & { startBy: number })[];
  ended: DeliveryKey[];
  deletedEndpoints: string[];
  /** When to look at each endpoint again, and how much its lane can take. */
  wakes: Map<string, { at: number; window?: number }>;
}

export type SchedulerFact = FactOf<typeof topics.attempts> | FactOf<typeof topics.replays>;

export function changesOf(facts: SchedulerFact[]): Changes {
  const changes: Changes = { added: [], failed: [], returned: [], ended: [], deletedEndpoints: [], wakes: new Map() };
  for (const fact of facts) {
    if (fact.kind === 'endpoint_deleted') {
      changes.deletedEndpoints.push(fact.endpointId);
    } else if (fact.kind === 'redelivery_requested') {
      changes.added.push({ ...fact, attemptNumber: 1, dueAt: fact.at });
      wake(changes, fact, 0);
    } else if ('window' in fact) {
      if (fact.release === undefined) addFirstOutcome(changes, fact);
      else addAnswer(changes, fact, fact.release);
    }
  }
  return changes;
}

export function isEmpty(changes: Changes): boolean {
  return changes.wakes.size === 0 && changes.deletedEndpoints.length === 0;
}

function addFirstOutcome(changes: Changes, outcome: Outcome): void {
  if (outcome.kind === 'delivery_deferred') {
    changes.added.push(outcome);
    wake(changes, outcome, outcome.dueAt);
  } else if (outcome.kind === 'attempt_failed' && outcome.nextAttemptAt !== null) {
    changes.added.push({ ...outcome, attemptNumber: outcome.attemptNumber + 1, dueAt: outcome.nextAttemptAt });
    wake(changes, outcome, outcome.nextAttemptAt);
  }
}

function addAnswer(changes: Changes, outcome: Outcome, startBy: number): void {
  const { endpointId, eventId, replayId, attemptNumber } = outcome;
  if (outcome.kind === 'delivery_deferred') {
    changes.returned.push({ endpointId, eventId, replayId, startBy });
  } else if (outcome.kind === 'attempt_failed' && outcome.nextAttemptAt !== null) {
    changes.failed.push({ endpointId, eventId, attemptNumber, dueAt: outcome.nextAttemptAt });
  } else {
    changes.ended.push({ endpointId, eventId, replayId });
    if (replayId && outcome.kind === 'attempt_succeeded') changes.ended.push({ endpointId, eventId });
  }
  // Any answer frees a place in the window.
  wake(changes, outcome, 0);
}

function wake({ wakes }: Changes, { endpointId, window }: { endpointId: string; window?: number }, at: number): void {
  wakes.set(endpointId, { at: Math.min(at, wakes.get(endpointId)?.at ?? at), window });
}
