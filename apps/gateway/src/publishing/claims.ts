import { createHash } from 'node:crypto';
import type { EventAccepted } from '@godwit/contracts';
import { ApiError } from '../api/api-error.ts';
import type { Waiter } from '../group-commit.ts';
import type { NewEvent } from './event-reader.ts';

const CLAIMS_PER_ROUND = 4000;
/** 132 bits. */
const HASH_CHARACTERS = 22;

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
  /** With this, a conflict refuses only its own claim, and the hash that the id stands for is noted here by key. */
  conflicts?: Map<string, string>;
}

/** One claim for each id that the caller chose, however often the request repeats it. */
export function claimsOf(events: NewEvent[], now: number): Claim[] {
  const claims = new Map<string, Claim>();
  for (const claim of events.flatMap((event) => claimOf(event, now) ?? [])) {
    const earlier = claims.get(claim.key);
    if (!earlier) claims.set(claim.key, claim);
    else if (earlier.contentHash !== claim.contentHash) throw conflictError(claim.event);
  }
  return [...claims.values()];
}

export function claimOf(event: NewEvent, now: number): Claim | undefined {
  const { organizationId, chosenId, type, data, occurredAt = now } = event;
  if (chosenId === undefined) return undefined;
  const contentHash = createHash('sha256')
    .update(`${type} `)
    .update(data)
    .digest('base64url')
    .slice(0, HASH_CHARACTERS);
  return { key: `${organizationId}/${chosenId}`, eventId: chosenId, contentHash, occurredAt, event };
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
