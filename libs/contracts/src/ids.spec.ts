import { idPattern, newId } from './ids.ts';

it('makes ids of the documented form that ascend, also when the clock steps back', () => {
  const now = Date.now();
  const ids = [now, now, now + 1, now - 5000, now + 60_000].flatMap((time) =>
    Array.from({ length: 2000 }, () => newId('whe', time)),
  );
  expect(ids.filter((id) => !idPattern('whe').test(id))).toEqual([]);
  expect(ids).toEqual([...new Set(ids)].toSorted());
});
