import { healthCheckpointed, type Health, type Notice } from '@godwit/contracts';
import { initialHealth, isHealthFact, type Changes, type SchedulerFact } from '@godwit/policy';
import type * as policy from '@godwit/policy';
import { readSettings } from '@godwit/runtime';
import { SECOND, type Timeline } from './timeline.ts';
import type { Happening, Trace } from './trace.ts';

export type Rules = Pick<typeof policy, 'retryWaitMs' | 'foldHealth' | 'changesOf' | 'replayWindow' | 'quotaDay'>;

/** A null status code is no answer at all. */
export type Answer = () => { statusCode: number | null; retryAfter?: string };

type Work = Changes['added'][number];

export const defaults = readSettings({});
export const ids = { organizationId: 'org', endpointId: 'whk' };
export const payload = { eventType: 'thing.happened', body: Buffer.alloc(0) };

const LONGEST_LAG_MS = 2 * SECOND;

/**
 * One endpoint in an install with default settings. Every decision is made by `rules`; this class stands in for what
 * surrounds them: Kafka with its lag and repeats, the services' tables, and HTTP.
 */
export class World {
  readonly happenings: Happening[] = [];
  answer: Answer = () => ({ statusCode: 204 });
  paused = false;

  private version = 1;
  private resetVersion = 1;
  private readonly stream: SchedulerFact[] = [];
  private readonly waiting = new Map<string, Work>();
  private schedulerOffset = 0;
  private fold = { health: initialHealth, offset: 0 };
  private readonly checkpoints = [{ json: JSON.stringify(initialHealth), offset: 0 }];
  private readonly emails = new Map<string, Notice>();

  constructor(
    private readonly time: Timeline,
    private readonly rules: Rules,
  ) {}

  trace(): Trace {
    const starts = [0, ...Array.from({ length: 5 }, () => this.time.upTo(this.checkpoints.length - 1))];
    const rebuilt = starts.map((index) => {
      const { health, offset } = this.restore(index);
      const facts = this.stream.slice(offset).filter(isHealthFact);
      return facts.reduce((state, fact) => this.rules.foldHealth(defaults, state, fact).health, health);
    });
    const { happenings, waiting, fold } = this;
    return { happenings, emails: [...this.emails.values()], waiting: waiting.size, health: fold.health, rebuilt };
  }

  publish(eventId: string): void {
    this.happenings.push({ kind: 'accepted', eventId, at: this.time.now });
    this.dispatch({ ...ids, ...payload, eventId, attemptNumber: 1, dueAt: this.time.now }, undefined);
  }

  changeUrl(): void {
    this.reset('url_changed');
  }

  resume(): void {
    if (this.paused) this.reset('resumed');
    this.paused = false;
  }

  pause(automatic: boolean): void {
    if (this.paused) return;
    this.paused = true;
    const at = this.time.now;
    this.happenings.push({ kind: automatic ? 'paused_by_godwit' : 'paused_by_owner', at });
    this.write({ kind: 'endpoint_paused', ...ids, at, automatic, endpointVersion: ++this.version });
  }

  test(): void {
    if (this.answer().statusCode !== 204) return;
    const fact = { kind: 'test_succeeded', at: this.time.now } as const;
    this.happenings.push(fact);
    this.write({ ...fact, ...ids, endpointVersion: this.version });
  }

  /** Now and then a writer repeats a fact. Each reader gets to it in its own time. */
  write(fact: SchedulerFact): void {
    this.stream.push(fact, ...(this.time.chance(0.05) ? [fact] : []));
    this.time.after(this.time.upTo(LONGEST_LAG_MS), () => this.runScheduler());
    this.time.after(this.time.upTo(LONGEST_LAG_MS), () => this.runHealth());
  }

  private reset(cause: 'url_changed' | 'resumed'): void {
    this.resetVersion = ++this.version;
    this.happenings.push({ kind: cause, at: this.time.now });
    this.write({ kind: 'endpoint_reset', ...ids, cause, at: this.time.now, endpointVersion: this.version });
  }

  private dispatch({ eventId, replayId, attemptNumber }: Work, release: number | undefined): void {
    const startedAt = this.time.now;
    const source = { release, sourceOffset: 0, sourceIndex: 0, window: 1 };
    const outcome = { ...ids, ...payload, ...source, eventId, replayId, attemptNumber };
    if (this.paused) {
      if (!replayId) this.happenings.push({ kind: 'missed', eventId, at: startedAt });
      this.write({ kind: 'delivery_missed', ...outcome, at: startedAt });
      return;
    }

    const { statusCode, retryAfter } = this.answer();
    const timedOut = statusCode === null;
    const durationMs = timedOut ? defaults.requestTimeoutMs : 1 + this.time.upTo(SECOND);
    const trigger = replayId ? 'replay' : attemptNumber === 1 ? 'initial' : 'retry';
    const request = { startedAt, durationMs, statusCode, endpointVersion: this.version };
    const attempt = { ...outcome, ...request, attemptId: '', url: '', trigger } as const;
    this.time.after(durationMs, () => {
      const at = this.time.now;
      this.happenings.push({ kind: 'request', eventId, replayId, startedAt, at, statusCode });
      if (statusCode === 204) {
        this.write({ kind: 'attempt_succeeded', ...attempt });
        return;
      }
      const waitMs = this.rules.retryWaitMs(
        { scheduleMs: defaults.retryScheduleMs, throttleWaitMs: defaults.throttleWaitMs },
        { attemptNumber, at, statusCode, timedOut, retryAfter },
        this.time.random,
      );
      const nextAttemptAt = waitMs === undefined || replayId ? null : at + waitMs;
      const failure = timedOut ? 'timeout' : 'http_status';
      this.write({ kind: 'attempt_failed', ...attempt, failure, reason: failure, nextAttemptAt });
    });
  }

  /** Does to a map what the scheduler's SQL does to its table. */
  private runScheduler(): void {
    const changes = this.rules.changesOf(this.stream.slice(this.schedulerOffset));
    this.schedulerOffset = this.stream.length;
    for (const work of changes.added) if (!this.waiting.has(keyOf(work))) this.plan(work);
    for (const failure of changes.failed) {
      const work = this.waiting.get(keyOf(failure));
      if (work?.attemptNumber !== failure.attemptNumber) continue;
      this.plan({ ...work, attemptNumber: work.attemptNumber + 1, dueAt: failure.dueAt });
    }
    for (const ended of changes.ended) this.waiting.delete(keyOf(ended));
  }

  private plan(work: Work): void {
    this.waiting.set(keyOf(work), work);
    this.time.after(work.dueAt - this.time.now, () => {
      if (this.waiting.get(keyOf(work)) === work) this.dispatch(work, this.time.now);
    });
  }

  private runHealth(): void {
    // A crash: what came after the last checkpoint is read twice.
    if (this.time.chance(0.02)) this.fold = this.restore(this.checkpoints.length - 1);
    for (const fact of this.stream.slice(this.fold.offset).filter(isHealthFact)) {
      const { health, notices, decisions } = this.rules.foldHealth(defaults, this.fold.health, fact);
      this.fold.health = health;
      for (const notice of notices) this.emails.set(`${notice.type} ${notice.at}`, notice);
      if (health.status === 'degraded' && decisions.some(({ kind }) => kind === 'pause_requested')) {
        const { endpointVersion } = health.outage;
        this.time.after(this.time.upTo(LONGEST_LAG_MS), () => {
          if (endpointVersion >= this.resetVersion) this.pause(true);
        });
      }
    }
    this.fold.offset = this.stream.length;
    if (this.time.chance(0.05))
      this.checkpoints.push({ json: JSON.stringify(this.fold.health), offset: this.fold.offset });
  }

  private restore(index: number): { health: Health; offset: number } {
    const { json, offset } = this.checkpoints[index] as (typeof this.checkpoints)[number];
    return { health: healthCheckpointed.shape.health.parse(JSON.parse(json)), offset };
  }
}

function keyOf({ eventId, replayId }: Changes['ended'][number]): string {
  return `${eventId} ${replayId ?? ''}`;
}
