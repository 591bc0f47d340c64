import * as fc from 'fast-check';
import { OVERLAP_MS, Tail } from './tail.ts';

const START = Date.UTC(2027, 0, 2);

it('shows each attempt once, although slow ones are logged behind newer ones', async () => {
  const attempt = fc.record({ beginsMs: fc.nat(100_000), takesMs: fc.nat(OVERLAP_MS - 1) });
  const property = fc.property(
    fc.array(attempt, { maxLength: 40 }),
    fc.integer({ min: 500, max: 9000 }),
    (all, stepMs) => {
      const log = all
        .map((each, id) => ({ ...each, id: String(id), attempted_at: new Date(START + each.beginsMs).toISOString() }))
        .sort((a, b) => b.beginsMs - a.beginsMs);
      const tail = new Tail(undefined);
      const shown = [];
      for (let nowMs = 0; nowMs < 200_000; nowMs += stepMs) {
        const rows = log.filter((row) => row.beginsMs + row.takesMs <= nowMs && row.attempted_at > (tail.after ?? ''));
        shown.push(...tail.add(rows, nowMs).map(({ id }) => id));
      }
      expect(shown.sort()).toEqual(log.map(({ id }) => id).sort());
    },
  );
  await fc.assert(property, { seed: 1 });
});

it('stops reading a burst again once it is old, but does not pass it', () => {
  const tail = new Tail(undefined);
  tail.add([{ id: 'a', attempted_at: '2027-01-02T00:01:00.000Z' }], 0);
  expect(tail.after).toBe('2027-01-02T00:00:30.000Z');
  tail.add([], 3_600_000);
  expect(tail.after).toBe('2027-01-02T00:00:59.999Z');
});
