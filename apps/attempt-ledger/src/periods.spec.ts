import * as fc from 'fast-check';
import { newPeriod, periodAt } from './periods.ts';

it('L2: periods cover their times and never overlap, however the retention changes', async () => {
  await fc.assert(
    fc.property(
      fc.array(fc.tuple(fc.nat(1_000_000), fc.integer({ min: 1000, max: 10_000_000 })), { maxLength: 50 }),
      (writes) => {
        const periods = [];
        for (const [time, retentionMs] of writes) {
          if (!periodAt(periods, time)) periods.push(newPeriod(periods, time, retentionMs));
        }
        for (const [time] of writes)
          expect(periods.filter(({ from, to }) => from <= time && time < to)).toHaveLength(1);
        const bounds = periods.toSorted((a, b) => a.from - b.from).flatMap(({ from, to }) => [from, to]);
        expect(bounds).toEqual(bounds.toSorted((a, b) => a - b));
        expect(bounds.filter((bound) => bound % 1000 !== 0)).toEqual([]);
      },
    ),
    { seed: 1 },
  );
});
