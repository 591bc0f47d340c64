import { newId, topics, type EventAccepted } from '@godwit/contracts';
import { Cluster, FactWriter } from '@godwit/kafka';
import { tally, within } from '@godwit/runtime';
import { Injectable, type OnApplicationShutdown } from '@nestjs/common';
import { ApiError } from '../api/api-error.ts';
import { GroupCommit, type Waiter } from '../group-commit.ts';
import { claimOf, claimsOf, conflictError, takeWithoutOverlap, type Claim, type Publication } from './claims.ts';
import { ClaimStore, type Round } from './claim.store.ts';
import { eventBody } from './event-body.ts';
import type { NewEvent } from './event-reader.ts';

/** Both leave the caller a 503 within five seconds. */
const WRITE_TIMEOUT_MS = 4000;
const CLAIM_TIMEOUT_MS = 4500;
const MAX_BYTES_UNDER_WAY = 64 * 1024 * 1024;
const BYTES_PER_EVENT = 1024;

const published = tally('godwit_published_events_total', 'Valid events from any interface, with repeats', 'result', [
  'accepted',
  'conflict',
  'unavailable',
]);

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
    const now = Date.now();
    const unclaimed: EventAccepted[] = [];
    const ids = events.map((event) => {
      if (event.chosenId !== undefined) return event.chosenId;
      const id = newId('whe', now);
      unclaimed.push(accepted(event, id, event.occurredAt ?? now, now));
      return id;
    });
    const claims = unclaimed.length < events.length ? claimsOf(events, now) : [];
    await this.put(events, { claims, unclaimed });
    return ids;
  }

  /** For events that all have an id. Stores every one whose id does not stand for other content, and answers the rest. */
  async publishEach(events: NewEvent[]): Promise<Set<NewEvent>> {
    const now = Date.now();
    const all = events.flatMap((event) => claimOf(event, now) ?? []);
    const firsts = new Map<string, Claim>();
    for (const claim of all) if (!firsts.has(claim.key)) firsts.set(claim.key, claim);
    const conflicts = new Map<string, string>();
    await this.put(events, { claims: [...firsts.values()], unclaimed: [], conflicts });

    // A true repeat that came behind a conflicting one may still have to be written.
    const overshadowed = all.filter(({ key, contentHash }) => conflicts.get(key) === contentHash);
    if (overshadowed.length > 0) await this.publishEach(overshadowed.map(({ event }) => event));
    const refused = all.filter(
      ({ key, contentHash }) => contentHash !== (conflicts.get(key) ?? firsts.get(key)?.contentHash),
    );
    return new Set(refused.map(({ event }) => event));
  }

  onApplicationShutdown(): void {
    this.writer.close();
  }

  private async put(events: NewEvent[], publication: Publication): Promise<void> {
    try {
      await this.write(events, publication);
    } catch (error) {
      const conflict = error instanceof ApiError && error.name === 'EventIdConflict';
      published[conflict ? 'conflict' : 'unavailable'] += events.length;
      throw error;
    }
    const conflicts = publication.conflicts?.size ?? 0;
    published.conflict += conflicts;
    published.accepted += events.length - conflicts;
  }

  private write(events: NewEvent[], publication: Publication): Promise<void> {
    if (this.bytesUnderWay > MAX_BYTES_UNDER_WAY) throw tooSlow();
    const { claims, unclaimed } = publication;
    const bytes = events.reduce((sum, { data }) => sum + data.length + BYTES_PER_EVENT, 0);
    this.bytesUnderWay += bytes;
    const stored = claims.length === 0 ? this.writer.appendAll(unclaimed) : this.claiming.join(publication);
    const release = () => (this.bytesUnderWay -= bytes);
    stored.then(release, release);
    return claims.length === 0 ? stored : within(CLAIM_TIMEOUT_MS, stored, tooSlow);
  }

  /** Claim, write, close: a crash at any point leaves the round open, and the caller's repeat writes the same body. */
  private async claimAndWrite(waiters: Waiter<Publication>[]): Promise<void> {
    let sound = waiters;
    const claims = () => sound.flatMap(({ item }) => item.claims);
    while (sound.length > 0) {
      const round = await this.store.open(claims(), (earlier) => {
        const before = sound.length;
        sound = sound.filter((waiter) => survivesConflicts(waiter, earlier));
        // A request that is refused must leave none of its ids claimed.
        return sound.length === before;
      });
      if (!round) continue;
      const granted = claims().filter((claim) => !conflictingHash(claim, round.earlier));
      return this.store.publishOnce(round, granted, (unpublished) => {
        const now = Date.now();
        return this.writer.appendAll([
          ...unpublished.map(({ event, eventId, occurredAt }) => accepted(event, eventId, occurredAt, now)),
          ...sound.flatMap(({ item }) => item.unclaimed),
        ]);
      });
    }
  }
}

function survivesConflicts({ item, reject }: Waiter<Publication>, earlier: Round['earlier']): boolean {
  for (const claim of item.claims) {
    const hash = conflictingHash(claim, earlier);
    if (!hash) continue;
    if (!item.conflicts) {
      reject(conflictError(claim.event));
      return false;
    }
    item.conflicts.set(claim.key, hash);
  }
  return true;
}

function conflictingHash({ key, contentHash }: Claim, earlier: Round['earlier']): string | undefined {
  const hash = earlier.get(key)?.contentHash;
  return hash === contentHash ? undefined : hash;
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
