import type { Health, Notice } from '@godwit/contracts';
import { decide, type HealthFact, type HealthPolicy } from './decide.ts';
import { evolve, type Decision } from './evolve.ts';

/** One step of rule H7's fold. A fact that changes nothing answers the very same `health`. */
export function foldHealth(policy: HealthPolicy, health: Health, fact: HealthFact): HealthStep {
  const decisions = decide(policy, health, fact);
  return {
    health: decisions.reduce(evolve, health),
    decisions,
    notices: decisions.flatMap((decision) => (decision.kind === 'noticed' ? decision.notice : [])),
  };
}

export interface HealthStep {
  health: Health;
  decisions: Decision[];
  notices: Notice[];
}

/** Of an endpoint that no fact has changed yet. */
export const initialHealth: Health = {
  status: 'active',
  resetVersion: 0,
  urlVersion: 0,
  pauseVersion: 0,
  lastNoticeAt: null,
  history: [],
};
