import * as fc from 'fast-check';
import { quotaDay, replayWindow } from './replay.ts';

const at = (time) => Date.parse(`2027-${time}Z`);
const now = at('03-10T12:00');

it.each([
  [{}, { since: at('03-09T12:00'), until: now }],
  [{ since: 0 }, { since: 0, until: now }],
  [{ until: at('03-10T08:00') }, { since: at('03-09T12:00'), until: at('03-10T08:00') }],
  [{ since: now }, { since: now, until: now }],
  [{ since: now + 1 }, undefined],
  [{ until: at('03-09T11:59') }, undefined],
])('P2: the window of %j is %j', (asked, window) => {
  expect(replayWindow(asked, now)).toEqual(window);
});

it('P9: the quota starts anew at midnight UTC', async () => {
  const midnights = fc.integer({ min: 0, max: 50_000 }).map((day) => Date.UTC(1970, 0, 1 + day));
  await fc.assert(
    fc.property(midnights, fc.integer({ min: 0, max: 86_399_999 }), (midnight, ms) => {
      const day = quotaDay(midnight + ms);
      expect(day).toEqual({ startsAt: midnight, resetsAt: new Date(midnight).setUTCHours(24) });
      expect(quotaDay(day.resetsAt - 1)).toEqual(day);
    }),
    { seed: 9 },
  );
});
