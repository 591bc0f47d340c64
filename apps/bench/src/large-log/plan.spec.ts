import { sum } from '../statistics.ts';
import { LARGE } from './install.ts';
import { batchesOf, smallOrganizations } from './plan.ts';

it('plans 2,000 organizations and 10,000 endpoints for a million attempts', () => {
  const small = smallOrganizations(1_000_000);
  expect(small).toHaveLength(1999);
  expect(sum(small.map(({ endpoints }) => endpoints))).toBe(9900);
});

it('plans the attempts asked for, two fifths of them for one organization, in batches that the API takes', () => {
  const batches = [...batchesOf(20_000)];
  const attemptsOf = (events) => sum(events.map(({ attempts }) => attempts));
  expect(attemptsOf(batches.flat())).toBeGreaterThanOrEqual(20_000);
  expect(attemptsOf(batches.flat())).toBeLessThan(20_010);
  expect(attemptsOf(batches.flat().filter(({ event }) => event.organization_id === LARGE))).toBe(8240);
  expect(Math.max(...batches.map((batch) => batch.length))).toBeLessThanOrEqual(1000);
});
