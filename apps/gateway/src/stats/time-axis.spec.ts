import * as fc from 'fast-check';
import { ranges } from './stats.operations.ts';
import { timeAxis } from './time-axis.ts';

const HOUR = 3_600_000;

it('covers any range up to now, in about a hundred steps of whole minutes at most', async () => {
  await fc.assert(
    fc.property(
      fc.constantFrom(...ranges),
      fc.integer({ min: 1000, max: 8760 * HOUR }),
      fc.integer({ min: 1e12, max: 2e12 }),
      (range, retentionMs, now) => {
        const { stepMs, starts } = timeAxis(range, retentionMs, now);
        const from = now - Math.min(parseInt(range) * HOUR || Infinity, retentionMs);
        expect([Math.floor((from - starts[0]) / stepMs), Math.floor((now - starts.at(-1)) / stepMs)]).toEqual([0, 0]);
        expect(starts.length).toBeLessThanOrEqual(101);
        expect(starts.filter((start) => start % 60_000 !== 0)).toEqual([]);
      },
    ),
    { seed: 1 },
  );
});
