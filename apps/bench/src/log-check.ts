import type { Endpoint } from './load/tally.ts';
import { cameTrue, forEachAtOnce } from './waiting.ts';

const ENDPOINTS_READ_AT_ONCE = 6;
/** After a burst, the log of its partition catches up only once the deliveries are done. */
const LOGGED_WITHIN_MS = 120_000;

/** Fails unless the sender's log holds every delivery that arrived. `endpoints` are by the sender's ids. */
export async function checkLog(
  loggedEventIds: (endpointId: string) => Promise<Set<string>>,
  endpoints: Map<string, Endpoint>,
  signal: AbortSignal,
): Promise<void> {
  await forEachAtOnce([...endpoints], ENDPOINTS_READ_AT_ONCE, async ([id, { webhookIds }]) => {
    let missing = webhookIds;
    const allLogged = async (): Promise<boolean> => {
      const logged = await loggedEventIds(id);
      // Each entry vouches for one delivery only, should two events have been given one id.
      missing = webhookIds.filter((webhookId) => !logged.delete(webhookId));
      return missing.length === 0;
    };
    if (await cameTrue(allLogged, LOGGED_WITHIN_MS, signal)) return;
    throw new Error(
      `The log of endpoint ${id} lacks ${missing.length} of ${webhookIds.length} deliveries, such as ${missing[0] ?? ''}.`,
    );
  });
}
