import { derivedId } from '@godwit/contracts';
import type { Caller } from '../access/caller.ts';
import type { NewEvent } from './event-reader.ts';

/** Gives each event that has no id the one that the `Idempotency-Key` stands for, so that a repeat finds its claim. */
export function withKeyedIds(
  events: NewEvent[],
  { caller, idempotencyKey }: { caller: Caller; idempotencyKey: string | undefined },
): NewEvent[] {
  if (idempotencyKey === undefined) return events;
  return events.map((event, index) => ({
    ...event,
    chosenId: event.chosenId ?? derivedId('whe', `${caller.keyId} ${event.organizationId} ${index} ${idempotencyKey}`),
  }));
}
