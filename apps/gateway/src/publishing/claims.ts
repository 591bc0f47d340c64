import { createHash } from 'node:crypto';
import type { EventAccepted } from '@godwit/contracts';
import { ApiError } from '../api/api-error.ts';
import type { Waiter } from '../group-commit.ts';
import type { NewEvent } from './event-reader.ts';

const CLAIMS_PER_ROUND = 4000;

/** A caller's wish to use an id for this content. */
export interface Claim {
  key: string;
  eventId: string;
  contentHash: string;
  occurredAt: number;
  event: NewEvent;
}

/** The events of one request, which are accepted or refused together. */
export interface Publication {
  claims: Claim[];
  unclaimed: EventAccepted[];
}

/** One claim for each id that the caller chose, however often the request repeats it. */
export function claimsOf(events: NewEvent[], now: number): Claim[] {
  const claims = new Map<string, Claim>();
  for (const event of events) {
    if (event.chosenId === undefined) continue;
    const key = `${event.organizationId}/${event.chosenId}`;
    const contentHash = createHash('sha256').update(`${event.type} `).update(event.data).digest('base64url');
    const earlier = claims.get(key);
    if (earlier && earlier.contentHash !== contentHash) throw conflictError(event);
    if (!earlier)
      claims.set(key, { key, eventId: event.chosenId, contentHash, occurredAt: event.occurredAt ?? now, event });
  }
  return [...claims.values()];
}

/** A request that shares an id with an earlier one waits a round, and then finds that one's claim. */
export function takeWithoutOverlap(queue: Waiter<Publication>[]): Waiter<Publication>[] {
  const keys = new Set<string>();
  const taken = [];
  for (const waiter of queue.splice(0)) {
    if (keys.size >= CLAIMS_PER_ROUND || waiter.item.claims.some(({ key }) => keys.has(key))) {
      queue.push(waiter);
    } else {
      taken.push(waiter);
      for (const { key } of waiter.item.claims) keys.add(key);
    }
  }
  return taken;
}

export function conflictError({ place }: NewEvent): ApiError {
  return new ApiError(
    'EventIdConflict',
    `${place}id: this id, or the Idempotency-Key that stands for it, was already used for an event with another type or data`,
    `${place}id`,
  );
}
