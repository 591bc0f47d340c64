import { ReadPace } from './read-pace.ts';

const waitsOf = (pace, organization, count, nowMs) =>
  Array.from({ length: count }, () => pace.waitMs(organization, nowMs));

it('lets 20 reads through at once, and spaces the rest at 50 a second', () => {
  expect(waitsOf(new ReadPace(), 'a', 23, 1000)).toEqual([...Array(20).fill(0), 20, 40, 60]);
});

it("makes no organization wait for another's reads", () => {
  const pace = new ReadPace();
  waitsOf(pace, 'a', 32, 1000);
  expect(pace.waitMs('b', 1000)).toBe(0);
  expect(pace.waitMs('a', 1000)).toBe(260);
});

it('gives back one burst after a rest, however long', () => {
  const pace = new ReadPace();
  waitsOf(pace, 'a', 32, 1000);
  expect(waitsOf(pace, 'a', 21, 60_000)).toEqual([...Array(20).fill(0), 20]);
});
