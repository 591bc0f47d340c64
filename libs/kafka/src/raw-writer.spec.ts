import * as fc from 'fast-check';
import { inParts } from './raw-writer.ts';

it('cuts a list into runs within both limits, and keeps everything in order', async () => {
  await fc.assert(
    fc.property(fc.array(fc.nat(15), { maxLength: 40, size: 'max' }), (sizes) => {
      const parts = [...inParts(sizes, (size) => size, { bytes: 10, count: 3 })];
      expect(parts.flat()).toEqual(sizes);
      for (const part of parts.filter(({ length }) => length !== 1)) {
        expect([2, 3]).toContain(part.length);
        expect(part.reduce((sum, size) => sum + size)).toBeLessThanOrEqual(10);
      }
    }),
    { seed: 1 },
  );
});
