import type { Health } from '../api/types.ts';

/** A request that began before the first failure may have ended after it: this is the longest possible timeout. */
const MARGIN_MS = 5 * 60_000;

type Past = Pick<Health, 'failing_since' | 'data'>;

/**
 * From when a replay must run to cover the current outage. Resuming and changing the URL restart the failure clock
 * without proving that the receiver works, so the outage reaches back across them. Undefined if nothing is known of it.
 */
export function outageStart({ failing_since, data: newestFirst }: Past): string | undefined {
  const proof = newestFirst.findIndex(({ cause }) => cause.endsWith('_succeeded'));
  const since = newestFirst.slice(0, proof === -1 ? undefined : proof).map(({ changed_at }) => changed_at);
  const times = [...since, ...(failing_since ? [failing_since] : [])].map((time) => Date.parse(time));
  return times.length === 0 ? undefined : new Date(Math.min(...times) - MARGIN_MS).toISOString();
}
