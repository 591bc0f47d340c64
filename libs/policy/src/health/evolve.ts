import type { Health, Notice, Outage, StatusChange } from '@godwit/contracts';
import { withChange } from './history.ts';

export function evolve(health: Health, decision: Decision): Health {
  if (health.status === 'deleted') return health;
  switch (decision.kind) {
    case 'failed': {
      const { outage } = decision;
      if (health.status === 'degraded') return { ...health, outage };
      const change = { cause: 'attempt_failed', at: outage.since, error: outage.lastError } as const;
      return { ...enter(health, 'degraded', change), outage, noticed: false, pauseRequested: false };
    }
    case 'noticed':
      return health.status === 'degraded' ? { ...health, noticed: true, lastNoticeAt: decision.notice.at } : health;
    case 'pause_requested':
      return health.status === 'degraded' ? { ...health, pauseRequested: true } : health;
    case 'recovered':
      return enter(health, 'active', { cause: decision.cause, at: decision.at });
    case 'url_changed': {
      const { version, at } = decision;
      const next = health.status === 'degraded' ? enter(health, 'active', { cause: 'url_changed', at }) : health;
      return { ...next, urlVersion: version, resetVersion: version, lastNoticeAt: null };
    }
    case 'resumed': {
      const { version, at } = decision;
      return { ...enter(health, 'active', { cause: 'resumed', at }), pauseVersion: version, resetVersion: version };
    }
    case 'paused': {
      const { automatic, version, at } = decision;
      const outage = health.status === 'active' ? null : health.outage;
      const change: Change = automatic
        ? { cause: 'paused_automatically', at, ...(outage && { error: outage.lastError }) }
        : { cause: 'paused_manually', at };
      return { ...enter(health, 'paused', change), outage, pauseVersion: version };
    }
    case 'deleted':
      return { status: 'deleted' };
  }
}

export type Decision =
  | { kind: 'failed'; outage: Outage }
  | { kind: 'noticed'; notice: Notice }
  | { kind: 'pause_requested' }
  | { kind: 'recovered'; cause: StatusChange['cause']; at: number }
  | { kind: 'url_changed' | 'resumed'; version: number; at: number }
  | { kind: 'paused'; automatic: boolean; version: number; at: number }
  | { kind: 'deleted' };

export type LivingHealth = Exclude<Health, { status: 'deleted' }>;

type Change = Pick<StatusChange, 'cause' | 'at' | 'error'>;

/** Leaves behind what belonged to the old status. */
function enter<Status extends StatusChange['status']>(health: LivingHealth, status: Status, change: Change) {
  const { resetVersion, urlVersion, pauseVersion, lastNoticeAt } = health;
  const history = withChange(health.history, { status, ...change });
  return { status, resetVersion, urlVersion, pauseVersion, lastNoticeAt, history };
}
