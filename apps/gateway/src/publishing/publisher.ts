import { newId, topics, type EventAccepted } from '@godwit/contracts';
import { Cluster, FactWriter } from '@godwit/kafka';
import { within } from '@godwit/runtime';
import { Injectable, type OnApplicationShutdown } from '@nestjs/common';
import { ApiError } from '../api/api-error.ts';
import { GroupCommit, type Waiter } from '../group-commit.ts';
import { claimsOf, conflictError, takeWithoutOverlap, type Publication } from './claims.ts';
import { ClaimStore } from './claim.store.ts';
import { eventBody } from './event-body.ts';
import type { NewEvent } from './event-reader.ts';

/** Both leave the caller a 503 within five seconds. */
const WRITE_TIMEOUT_MS = 4000;
const CLAIM_TIMEOUT_MS = 4500;
const MAX_BYTES_UNDER_WAY = 64 * 1024 * 1024;
const BYTES_PER_EVENT = 1024;

/** Puts events on disk in Kafka. Only an id that the caller chose involves the database. */
@Injectable()
export class Publisher implements OnApplicationShutdown {
  private readonly writer;
  private readonly claiming = new GroupCommit(takeWithoutOverlap, (waiters) => this.claimAndWrite(waiters));
  private bytesUnderWay = 0;

  constructor(
    cluster: Cluster,
    private readonly store: ClaimStore,
  ) {
    this.writer = new FactWriter(cluster, topics.events, { timeoutMs: WRITE_TIMEOUT_MS });
  }

  /** Answers the events' ids once all of them are stored. */
  async publish(events: NewEvent[]): Promise<string[]> {
    if (this.bytesUnderWay > MAX_BYTES_UNDER_WAY) throw tooSlow();
    const now = Date.now();
    const ids = events.map(({ chosenId }) => chosenId ?? newId('whe', now));
    const claims = claimsOf(events, now);
    const unclaimed = events.flatMap((event, index) =>
      event.chosenId === undefined ? accepted(event, ids[index] as string, event.occurredAt ?? now, now) : [],
    );

    const bytes = events.reduce((sum, { data }) => sum + data.length + BYTES_PER_EVENT, 0);
    this.bytesUnderWay += bytes;
    const stored = claims.length === 0 ? this.writer.appendAll(unclaimed) : this.claiming.join({ claims, unclaimed });
    const settled = stored.finally(() => (this.bytesUnderWay -= bytes));
    await (claims.length === 0 ? settled : within(CLAIM_TIMEOUT_MS, settled, tooSlow));
    return ids;
  }

  onApplicationShutdown(): void {
    this.writer.close();
  }

  /** Claim, write, mark: a crash at any point leaves an unmarked claim, and the caller's repeat writes the same body. */
  private async claimAndWrite(waiters: Waiter<Publication>[]): Promise<void> {
    let sound = waiters;
    while (sound.length > 0) {
      const conflicts = new Set(await this.store.claimAllOrNone(sound.flatMap(({ item }) => item.claims)));
      if (conflicts.size === 0) break;
      sound = sound.filter(({ item, reject }) => {
        const conflict = item.claims.find((claim) => conflicts.has(claim));
        if (conflict) reject(conflictError(conflict.event));
        return !conflict;
      });
    }
    if (sound.length === 0) return;
    await this.store.publishOnce(
      sound.flatMap(({ item }) => item.claims),
      (unpublished) =>
        this.writer.appendAll([
          ...unpublished.map(({ event, eventId, occurredAt }) => accepted(event, eventId, occurredAt, Date.now())),
          ...sound.flatMap(({ item }) => item.unclaimed),
        ]),
    );
  }
}

function accepted(
  { organizationId, type, data }: NewEvent,
  eventId: string,
  occurredAt: number,
  now: number,
): EventAccepted {
  const body = eventBody(type, occurredAt, data);
  return { kind: 'event_accepted', organizationId, eventId, eventType: type, acceptedAt: now, body };
}

function tooSlow(): ApiError {
  return new ApiError('ServiceUnavailable', 'Events cannot be stored fast enough at the moment. Try again shortly.');
}
