import type { Health, Notice } from '@godwit/contracts';
import { foldHealth, initialHealth, isFlapping, type HealthFact, type HealthPolicy } from '@godwit/policy';

/** An endpoint's health, and what the `health` topic has yet to be told about it. */
export interface HealthRow {
  endpointId: string;
  organizationId: string;
  partition: number;
  health: Health;
  /** Of the latest record that changed it. */
  attemptsOffset: number;
  notices: Notice[];
  /** What the latest checkpoint said, or null when the next one must not wait. */
  checkpointStatus: Health['status'] | null;
  checkpointAt: number;
  /** When the next checkpoint is due; for an endpoint whose deletion is checkpointed, when it is forgotten. */
  dueAt: number | null;
}

/** Answers the row after `fact`, or undefined if that changes nothing. */
export function applyFact(
  policy: HealthPolicy,
  row: HealthRow | undefined,
  fact: HealthFact,
  partition: number,
  attemptsOffset: number,
): HealthRow | undefined {
  const before = row?.health ?? initialHealth;
  const { health, notices } = foldHealth(policy, before, fact);
  // The gateway clears its copy of the status as soon as a test succeeds.
  const copyCleared = fact.kind === 'test_succeeded' && row?.checkpointStatus === 'degraded';
  if (health === before && !copyCleared) return undefined;
  const urgent = copyCleared || notices.length > 0 || isNews(before, health);
  return {
    endpointId: fact.endpointId,
    organizationId: fact.organizationId,
    partition,
    health,
    attemptsOffset,
    notices: [...(row?.notices ?? []), ...notices],
    checkpointStatus: urgent || !row ? null : row.checkpointStatus,
    checkpointAt: row?.checkpointAt ?? 0,
    dueAt: row?.dueAt ?? null,
  };
}

const LONGEST_CHECKPOINT_INTERVAL_MS = 3_600_000;
/** A flapping endpoint is only reported as degraded once it has stayed so for this long. */
const SETTLE_MS = 2000;

/** When a row that has just changed has to be checkpointed. */
export function checkpointDueAt({ pauseAfterMs }: HealthPolicy, row: HealthRow, now: number): number {
  const { status } = row.health;
  if (status === row.checkpointStatus) {
    // An hour of a five-day clock, and the same share of a shorter one.
    return row.checkpointAt + Math.min(Math.ceil(pauseAfterMs / 120), LONGEST_CHECKPOINT_INTERVAL_MS);
  }
  const settling = status === 'degraded' && row.checkpointStatus === 'active';
  return Math.min(row.dueAt ?? Infinity, settling ? now + SETTLE_MS : now);
}

function isNews(before: Health, after: Health): boolean {
  if (after.status === 'degraded' && after.pauseRequested) return true;
  return after.status !== before.status && (after.status === 'deleted' || !isFlapping(after.history));
}
