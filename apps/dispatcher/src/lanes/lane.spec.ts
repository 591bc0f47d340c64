import * as fc from 'fast-check';
import { Lane } from './lane.ts';
import { RateGate } from './rate-gate.ts';

const delivery = (fields) => ({ body: Buffer.from('{}'), readAt: 0, ...fields });
const answer = (statusCode) => ({ kind: 'failed', failure: 'http_status', statusCode });
const success = { kind: 'succeeded' };

/** Fills every place of a lane that has plenty waiting, ends those requests alike, and answers how many they were. */
function round(lane, result, now) {
  while (lane.waiting < 2000) lane.add(delivery());
  const begun = [];
  for (; lane.hasFreePlace; lane.begin(null, now)) begun.push(lane.take());
  for (const each of begun) lane.end(each, result, now, now + 1);
  return begun.length;
}

it.each([
  ['a timeout', { kind: 'failed', failure: 'timeout', statusCode: null }],
  ...[429, 502, 503, 504].map((status) => [status, answer(status)]),
])('D10: %s halves the concurrency once a round trip, down to one', (_name, result) => {
  const lane = new Lane('a');
  expect([0, 10, 20, 30, 40, 50].map((now) => round(lane, result, now))).toEqual([16, 8, 4, 2, 1, 1]);
  expect([60, 70].map((now) => round(lane, success, now))).toEqual([1, 2]);
});

it('D10: other failures leave the concurrency as it is, and successes raise it to a bound', () => {
  const lane = new Lane('a');
  expect([0, 10].map((now) => round(lane, answer(500), now))).toEqual([16, 16]);
  expect(Array.from({ length: 600 }, (_, now) => round(lane, success, 20 + now)).at(-1)).toBe(512);
});

it('D12: a fault of ours rests the lane, and leaves its concurrency', () => {
  const lane = new Lane('a');
  expect([0, 10].map((now) => round(lane, { kind: 'unsent' }, now))).toEqual([16, 16]);
  expect(lane.gate.waitMs(11)).toBe(1000);
});

it('D9: gives up fresh work after a second, and released work after its start-by time', () => {
  const lane = new Lane('a');
  const work = [delivery(), delivery({ readAt: 500 }), delivery({ startBy: 1200 })];
  work.forEach((each) => lane.add(each));
  expect([999, 1000, 1201, 1500].map((now) => lane.takeOverdue(now))).toEqual([[], [work[0]], [work[2]], [work[1]]]);
});

it('lets fresh and released work take turns', () => {
  const lane = new Lane('a');
  for (const startBy of [1, 1, 1, undefined, undefined]) lane.add(delivery({ startBy }));
  expect(Array.from({ length: 5 }, () => lane.take().startBy)).toEqual([1, undefined, 1, undefined, 1]);
});

it('D10: no second holds more requests than the rate limit, give or take a late timer', async () => {
  await fc.assert(
    fc.property(fc.integer({ min: 1, max: 3000 }), fc.array(fc.nat(30), { minLength: 100 }), (rate, pauses) => {
      const [gate, starts] = [new RateGate(), []];
      let now = 1000;
      for (const pause of pauses) {
        for (now += pause; gate.waitMs(now) === 0; gate.pass(rate, now)) starts.push(now);
      }
      expect(starts.slice(rate).every((start, index) => start - starts[index] >= 989)).toBe(true);
    }),
    { seed: 1 },
  );
});

it('D10: when memory is short, refuses fresh work, but released work only beyond its window', () => {
  const lane = new Lane('a');
  const [fresh, released] = [delivery({ body: Buffer.alloc(100) }), delivery({ body: Buffer.alloc(100), startBy: 1 })];
  lane.add(fresh);
  expect([lane.canHold(fresh, 50), lane.canHold(released, 50)]).toEqual([false, true]);
  lane.add(released);
  expect([lane.canHold(released, 50), lane.canHold(released, Infinity)]).toEqual([false, true]);
});
