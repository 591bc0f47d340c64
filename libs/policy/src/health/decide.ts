import type {
  AttemptFailed,
  AttemptSucceeded,
  EndpointDeleted,
  EndpointPaused,
  EndpointReset,
  Fact,
  Health,
  Outage,
  TestSucceeded,
} from '@godwit/contracts';
import type { Decision, LivingHealth } from './evolve.ts';

/** What a fact means for an endpoint. The only times are those in the facts. Rules H2 to H6 and N1 to N4. */
export function decide(policy: HealthPolicy, health: Health, fact: HealthFact): Decision[] {
  if (health.status === 'deleted') return [];
  switch (fact.kind) {
    case 'attempt_failed':
      return fact.trigger !== 'replay' && counts(health, fact) ? failed(policy, health, fact) : [];
    case 'attempt_succeeded':
    case 'test_succeeded':
      return health.status === 'degraded' && counts(health, fact) ? [recovered(fact)] : [];
    case 'endpoint_reset': {
      const known = fact.cause === 'url_changed' ? health.urlVersion : health.pauseVersion;
      return fact.endpointVersion > known ? [{ kind: fact.cause, version: fact.endpointVersion, at: fact.at }] : [];
    }
    case 'endpoint_paused':
      return fact.endpointVersion > health.pauseVersion ? paused(health, fact) : [];
    case 'endpoint_deleted':
      return [{ kind: 'deleted' }];
  }
}

export interface HealthPolicy {
  pauseAfterMs: number;
  noticeIntervalMs: number;
}

export type HealthFact =
  AttemptFailed | AttemptSucceeded | TestSucceeded | EndpointReset | EndpointPaused | EndpointDeleted;

const HEALTH_FACTS = new Set<string>([
  'attempt_failed',
  'attempt_succeeded',
  'test_succeeded',
  'endpoint_reset',
  'endpoint_paused',
  'endpoint_deleted',
] satisfies HealthFact['kind'][]);

export function isHealthFact(fact: Fact): fact is HealthFact {
  return HEALTH_FACTS.has(fact.kind);
}

/** From when a failed attempt pauses the endpoint, if it keeps failing. */
export function pauseDueAt(policy: Pick<HealthPolicy, 'pauseAfterMs'>, outage: Outage): number {
  return outage.lastFailedAt + Math.max(policy.pauseAfterMs - outage.clockMs, 0);
}

/** Silence is not failure. */
const LONGEST_GAP_MS = 24 * 3_600_000;
const ERROR_CHARACTERS = 200;

/** A pause holds from the attempt that caused it, however long the gateway takes to carry it out. */
function counts(health: LivingHealth, { endpointVersion }: { endpointVersion: number }): boolean {
  const stopped = health.status === 'paused' || (health.status === 'degraded' && health.pauseRequested);
  return !stopped && endpointVersion >= health.resetVersion;
}

function failed(policy: HealthPolicy, health: LivingHealth, fact: AttemptFailed): Decision[] {
  const at = endOf(fact);
  const period = health.status === 'degraded' ? health : undefined;
  const { since, lastFailedAt, clockMs } = period?.outage ?? { since: at, lastFailedAt: at, clockMs: 0 };
  const outage: Outage = {
    since,
    lastFailedAt: Math.max(at, lastFailedAt),
    lastError: fact.reason.slice(0, ERROR_CHARACTERS).toWellFormed(),
    endpointVersion: fact.endpointVersion,
    clockMs: clockMs + Math.min(Math.max(at - lastFailedAt, 0), LONGEST_GAP_MS),
  };

  const decisions: Decision[] = [{ kind: 'failed', outage }];
  const mayNotice = health.lastNoticeAt === null || at - health.lastNoticeAt >= policy.noticeIntervalMs;
  if (mayNotice && !period?.noticed) decisions.push({ kind: 'noticed', notice: { type: 'degraded', at, outage } });
  if (outage.clockMs >= policy.pauseAfterMs) decisions.push({ kind: 'pause_requested' });
  return decisions;
}

function recovered(fact: AttemptSucceeded | TestSucceeded): Decision {
  if (fact.kind === 'test_succeeded') return { kind: 'recovered', cause: fact.kind, at: fact.at };
  const cause = fact.trigger === 'replay' ? 'redelivery_succeeded' : 'delivery_succeeded';
  return { kind: 'recovered', cause, at: endOf(fact) };
}

/** The notice waits for the pause itself, since the gateway refuses one that the owner has overtaken. */
function paused(health: LivingHealth, { automatic, endpointVersion: version, at }: EndpointPaused): Decision[] {
  const decisions: Decision[] = [{ kind: 'paused', automatic, version, at }];
  if (automatic && health.status === 'degraded') {
    decisions.push({ kind: 'noticed', notice: { type: 'paused', at, outage: health.outage } });
  }
  return decisions;
}

function endOf({ startedAt, durationMs }: AttemptFailed | AttemptSucceeded): number {
  return Math.round(startedAt + durationMs);
}
