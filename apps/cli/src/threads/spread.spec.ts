import { dispatcherThreads } from './spread.ts';

it('gives every dispatcher the same number of partitions, and leaves cores for the servers', () => {
  expect([1, 2, 3, 4, 6, 8, 10, 64].map((cores) => dispatcherThreads(cores, 4))).toEqual([0, 0, 0, 1, 2, 2, 4, 4]);
  expect(dispatcherThreads(16, 12)).toBe(6);
  expect(dispatcherThreads(16, 1)).toBe(1);
});
