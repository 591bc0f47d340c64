import { sum } from '../statistics.ts';
import { POISON } from './customers.ts';
import { LARGE } from './install.ts';
import { ATTEMPTS_OF_A_FAILURE, failingEvent, type PlannedEvent } from './traffic.ts';

const ATTEMPTS_PER_BATCH = 1000;
/** With the four special ones, the large organization has as many endpoints as it may. */
export const ORDINARY_ENDPOINTS = 96;

/** The organizations beside the large one: in all, one for every 500 attempts, and an endpoint for every 100. */
export function smallOrganizations(attempts: number): { id: string; endpoints: number }[] {
  const count = attempts / 500 - 1;
  const endpoints = attempts / 100 - (ORDINARY_ENDPOINTS + 4);
  return Array.from({ length: count }, (_, index) => ({
    id: `small-${index}`,
    endpoints: Math.ceil((endpoints - index) / count),
  }));
}

/** Every batch has the same mix, so no filter is helped by its events lying close together in time. */
export function* batchesOf(attempts: number): Generator<PlannedEvent[]> {
  const small = smallOrganizations(attempts);
  let [planned, turn] = [0, 0];
  for (let number = 0; planned < attempts; number++) {
    const event = (organization: string, type: string, endpoints: number, fails = false): PlannedEvent => ({
      event: { organization_id: organization, type, data: { number, note: fails ? POISON : 'fine' } },
      attempts: endpoints * (fails ? ATTEMPTS_OF_A_FAILURE : 1),
    });
    const times = (count: number, planned: PlannedEvent) => Array<PlannedEvent>(count).fill(planned);
    const batch = [
      ...times(198, event(LARGE, 'order.paid', 1)),
      event(LARGE, 'order.paid', 1, true),
      ...times(2, event(LARGE, 'stock.changed', ORDINARY_ENDPOINTS)),
      ...Array.from({ length: 10 }, (_, index) => failingEvent(number * 10 + index)),
      // These are missed, left pending and unmatched.
      ...['user.created', 'report.ready', 'page.viewed'].flatMap((type) => times(10, event(LARGE, type, 0))),
    ];
    planned += sum(batch.map((each) => each.attempts));
    while (planned < (number + 1) * ATTEMPTS_PER_BATCH) {
      const { id = '', endpoints = 0 } = small[turn++ % small.length] ?? {};
      const next = event(id, 'order.paid', endpoints, turn % 50 === 0);
      batch.push(next);
      planned += next.attempts;
    }
    yield batch;
  }
}
