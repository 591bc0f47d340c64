import * as fc from 'fast-check';
import { time } from './time.ts';

const pad = (number) => String(number).padStart(2, '0');

it('reads any instant, at any offset and precision', async () => {
  const instant = fc.integer({ min: Date.UTC(1900, 0), max: Date.UTC(9000, 0) });
  await fc.assert(
    fc.property(
      instant,
      fc.integer({ min: -1439, max: 1439 }),
      fc.stringMatching(/^\d{0,9}$/),
      (ms, minutes, finer) => {
        const offset = `${minutes < 0 ? '-' : '+'}${pad(Math.floor(Math.abs(minutes) / 60))}:${pad(Math.abs(minutes) % 60)}`;
        const text = new Date(ms + minutes * 60_000).toISOString().replace('Z', finer + offset);
        expect([time().parse(text), time('up').parse(text)]).toEqual([ms, Number(finer) > 0 ? ms + 1 : ms]);
      },
    ),
    { seed: 1 },
  );
});

it.each(['2027-01-02t03:04:05.5z', '2027-01-02 03:04:05.50Z', '2027-01-02T05:04:05.5 02:00'])('reads %s', (text) => {
  expect(time().parse(text)).toBe(Date.UTC(2027, 0, 2, 3, 4, 5, 500));
});

it.each([
  ['2027-01-02T03:04:05', /no offset/],
  ['2027-02-30T03:04:05Z', /RFC 3339/],
  ['2027-01-02T24:00:00Z', /RFC 3339/],
  ['9999-12-31T23:59:59-01:00', /RFC 3339/],
  ['01/02/2027', /RFC 3339/],
])('refuses %s', (text, cause) => {
  expect(time().safeParse(text).error.issues[0].message).toMatch(cause);
});
