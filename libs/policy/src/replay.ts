const DAY_MS = 24 * 60 * 60 * 1000;

/** Rule P2: the times that a replay covers, both inclusive. Undefined if it would end before it begins. */
export function replayWindow(asked: Partial<ReplayWindow>, requestedAt: number): ReplayWindow | undefined {
  const { since = requestedAt - DAY_MS, until = requestedAt } = asked;
  return since <= until ? { since, until } : undefined;
}

/** Rule P9: the UTC day whose quota a request uses. Unix time has no leap seconds, so all are equally long. */
export function quotaDay(requestedAt: number): { startsAt: number; resetsAt: number } {
  const startsAt = Math.floor(requestedAt / DAY_MS) * DAY_MS;
  return { startsAt, resetsAt: startsAt + DAY_MS };
}

export interface ReplayWindow {
  since: number;
  until: number;
}
