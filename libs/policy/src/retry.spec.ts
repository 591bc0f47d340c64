import * as fc from 'fast-check';
import { retryWaitMs } from './retry.ts';

const [s, min, h] = [1000, 60_000, 3_600_000];
const policy = { scheduleMs: [5 * s, 5 * min, 30 * min, 2 * h, 5 * h, 10 * h, 10 * h], throttleWaitMs: 60 * s };
const at = Date.UTC(2026, 10, 6, 8, 0, 0);
const first = { attemptNumber: 1, at, statusCode: 500, timedOut: false, retryAfter: undefined };
const waitAfter = (failure, random = 0.5) => retryWaitMs(policy, { ...first, ...failure }, () => random);
const check = (property) => fc.assert(property, { seed: 1 });

const randoms = fc.double({ min: 0, max: 1, maxExcluded: true, noNaN: true });
const failures = fc.record({
  attemptNumber: fc.integer({ min: 1, max: 7 }),
  statusCode: fc.constantFrom(null, 301, 410, 429, 503),
  timedOut: fc.boolean(),
  retryAfter: fc.oneof(fc.constant(undefined), fc.string(), fc.nat(100_000).map(String)),
});

it('R1: eight attempts span about 27.5 hours', () => {
  const waits = [1, 2, 3, 4, 5, 6, 7].map((attemptNumber) => waitAfter({ attemptNumber }));
  expect(waits).toEqual(policy.scheduleMs);
  expect(waits.reduce((sum, wait) => sum + wait)).toBe(27 * h + 35 * min + 5 * s);
});

it('R2: after a 429 or a timeout the wait is at least 60 s', () => {
  expect(waitAfter({ statusCode: 429 })).toBe(60 * s);
  expect(waitAfter({ statusCode: null, timedOut: true })).toBe(60 * s);
  expect(waitAfter({ statusCode: 429, attemptNumber: 2 })).toBe(5 * min);
  expect(waitAfter({ statusCode: 503 })).toBe(5 * s);
});

it.each([
  ['400', 400 * s],
  [' 400 ', 400 * s],
  ['601', 10 * min],
  ['9'.repeat(30), 10 * min],
  ['Fri, 06 Nov 2026 08:07:00 GMT', 7 * min],
  ['Friday, 06-Nov-26 08:07:00 GMT', 7 * min],
  ['Fri Nov  6 08:07:00 2026', 7 * min],
])('R3: Retry-After %s lengthens a wait of 5 min, up to twice', (retryAfter, waitMs) => {
  expect(waitAfter({ attemptNumber: 2, retryAfter })).toBe(waitMs);
});

it.each([
  '0',
  '299',
  '',
  '-400',
  '+400',
  '400.5',
  '4e2',
  '0x190',
  '400 s',
  'Fri, 06 Nov 2026 07:00:00 GMT',
  'Sunday, 06-Nov-94 08:07:00 GMT',
  'Tue, 31 Nov 2026 08:07:00 GMT',
  'Fri, 06 Nov 2026 25:07:00 GMT',
  'Fri, 06 Nov 2026 08:07:00 PST',
  '2026-11-06T08:07:00Z',
])('R3: Retry-After "%s" is shorter, past or unreadable, and changes nothing', (retryAfter) => {
  expect(waitAfter({ attemptNumber: 2, retryAfter })).toBe(5 * min);
});

it('R3: the cap is twice the wait after R2', () => {
  expect(waitAfter({ statusCode: 429, retryAfter: '3600' })).toBe(120 * s);
});

it('R3: seconds and the three date forms agree at any time', () =>
  check(
    fc.property(fc.integer({ min: 0, max: 2 ** 32 }), fc.integer({ min: 300, max: 600 }), (now, seconds) => {
      const date = new Date((now + seconds) * s);
      const [weekday, day, month, year, time] = date.toUTCString().split(/,? /);
      const longWeekday = date.toLocaleDateString('en', { weekday: 'long', timeZone: 'UTC' });
      for (const retryAfter of [
        String(seconds),
        date.toUTCString(),
        `${longWeekday}, ${day}-${month}-${year.slice(2)} ${time} GMT`,
        `${weekday} ${month} ${day.replace(/^0/, ' ')} ${time} ${year}`,
      ]) {
        expect(waitAfter({ attemptNumber: 2, at: now * s, retryAfter })).toBe(seconds * s);
      }
    }),
  ));

it('R3: no header shortens a wait or more than doubles it', () =>
  check(
    fc.property(failures, (failure) => {
      const ratio = waitAfter(failure) / waitAfter({ ...failure, retryAfter: undefined });
      return ratio >= 1 && ratio <= 2;
    }),
  ));

it('R4: 5 min becomes 4 to 6 min', () => {
  expect([0, 1 - Number.EPSILON].map((random) => waitAfter({ attemptNumber: 2 }, random))).toEqual([4 * min, 6 * min]);
});

it('R4: chance comes last, moves a wait by at most 20% and leaves it whole', () =>
  check(
    fc.property(failures, randoms, (failure, random) => {
      const [moved, plain] = [waitAfter(failure, random), waitAfter(failure)];
      return Number.isInteger(moved) && Math.abs(moved - plain) <= plain / 5;
    }),
  ));

it('R5: nothing follows the last attempt, whatever the answer', () =>
  check(
    fc.property(failures, fc.nat(5), (failure, more) => {
      expect(waitAfter({ ...failure, attemptNumber: 8 + more })).toBeUndefined();
    }),
  ));
