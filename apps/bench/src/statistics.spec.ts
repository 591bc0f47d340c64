import * as fc from 'fast-check';
import { mean, percentile } from './statistics.ts';

it('a percentile is the smallest value that so many do not exceed', async () => {
  const samples = fc.array(fc.nat(1000), { minLength: 1, maxLength: 300, size: 'max' });
  await fc.assert(
    fc.property(samples, fc.integer({ min: 1, max: 100 }), (values, percent) => {
      const found = percentile(values, percent);
      expect(values.filter((value) => value <= found).length * 100).toBeGreaterThanOrEqual(values.length * percent);
      expect(values.filter((value) => value < found).length * 100).toBeLessThan(values.length * percent);
    }),
    { seed: 1 },
  );
});

it('takes the mean', () => {
  expect(mean([1, 2, 6])).toBe(3);
});

it('has no figure for no samples', () => {
  expect([mean([]), percentile([], 50)]).toEqual([undefined, undefined]);
});
