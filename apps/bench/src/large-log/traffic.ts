import { dataOf } from '../load/payloads.ts';
import { MOST_OWED } from '../load/tally.ts';
import { cameTrue, forEachAtOnce } from '../waiting.ts';
import { loggedAttempts } from '../senders/godwit.sender.ts';
import { LARGE, type Install } from './install.ts';

/** One retry, so that a delivery fails for good within seconds. */
export const RETRY_SCHEDULE = '1s';
export const ATTEMPTS_OF_A_FAILURE = 2;

const BATCHES_AT_ONCE = 4;
const PATIENCE_MS = 180_000;

export interface PlannedEvent {
  event: { organization_id: string; type: string; data: unknown };
  /** How many it leads to. */
  attempts: number;
}

/** Publishes the batches, and waits until all their attempts are made and logged. */
export async function publishAll(install: Install, batches: PlannedEvent[][]): Promise<void> {
  const { godwit, customers, signal } = install;
  const before = { requests: customers.requests, logged: await loggedAttempts(install.godwit) };
  let planned = 0;
  const owed = (): number => planned - (customers.requests - before.requests);
  const until = async (done: () => boolean | Promise<boolean>): Promise<void> => {
    if (await cameTrue(done, PATIENCE_MS, signal)) return;
    throw new Error(`Of ${planned} attempts, some were not logged in time, and ${owed()} were not made.`);
  };

  await forEachAtOnce(batches, BATCHES_AT_ONCE, async (batch) => {
    await until(() => owed() < MOST_OWED);
    for (const { attempts } of batch) planned += attempts;
    await godwit.api.call('POST', '/v1/events/batch', { events: batch.map(({ event }) => event) });
  });
  await until(async () => owed() <= 0 && (await loggedAttempts(install.godwit)) >= before.logged + planned);
}

/** About 1 KiB, for the broken endpoint. */
export function failingEvent(eventNumber: number): PlannedEvent {
  const data = JSON.parse(dataOf(eventNumber)) as unknown;
  return { event: { organization_id: LARGE, type: 'invoice.sent', data }, attempts: ATTEMPTS_OF_A_FAILURE };
}
