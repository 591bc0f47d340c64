import * as fc from 'fast-check';
import { cursorTime, readPage } from './pages.ts';

const compare = (a, b) => a[0] - b[0] || a[1].localeCompare(b[1]);
const listingOf = (rows, name = 'rows') => ({
  name,
  order: 'desc',
  value: cursorTime,
  placeOf: (row) => row,
  fetch: async (order, beyond, limit) => {
    const sign = order === 'asc' ? 1 : -1;
    return rows
      .filter((row) => !beyond || sign * compare(row, beyond) > 0)
      .toSorted((a, b) => sign * compare(a, b))
      .slice(0, limit);
  },
});
const same = (row) => row;

it('walks any list forward and back without a gap or a repeat', async () => {
  await fc.assert(
    fc.asyncProperty(fc.array(fc.nat(3), { maxLength: 30 }), fc.integer({ min: 1, max: 7 }), async (times, limit) => {
      const rows = times.map((time, index) => [time, `id${index}`]);
      const read = (query) => readPage({ limit, ...query }, listingOf(rows), same);
      const forward = [await read({})];
      while (forward.at(-1).next_cursor) forward.push(await read({ starting_after: forward.at(-1).next_cursor }));
      const back = [forward.at(-1)];
      while (back[0].prev_cursor) back.unshift(await read({ ending_before: back[0].prev_cursor }));

      expect(forward.flatMap(({ data }) => data)).toEqual(rows.toSorted(compare).toReversed());
      expect(back).toEqual(forward);
    }),
    { seed: 1 },
  );
});

it("refuses rubbish, and another list's cursor", async () => {
  const { refresh_cursor } = await readPage({ limit: 1 }, listingOf([[1, 'a']], 'other'), same);
  await fc.assert(
    fc.asyncProperty(fc.oneof(fc.string(), fc.base64String(), fc.constant(refresh_cursor)), (cursor) =>
      expect(readPage({ limit: 1, starting_after: cursor }, listingOf([]), same)).rejects.toMatchObject({
        name: 'InvalidCursor',
      }),
    ),
    { seed: 2 },
  );
});
