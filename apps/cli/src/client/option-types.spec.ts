import * as fc from 'fast-check';
import { addHeader, moment } from './option-types.ts';

it('reads an age as that long ago', async () => {
  const unit = fc.constantFrom(['s', 1000], ['m', 60_000], ['h', 3_600_000], ['d', 86_400_000]);
  const property = fc.property(fc.nat(99_999), unit, (amount, [letter, ms]) => {
    const before = Date.now();
    const now = Date.parse(moment(`${amount}${letter}`)) + amount * ms;
    expect(now >= before && now <= Date.now()).toBe(true);
  });
  await fc.assert(property, { seed: 1 });
});

it.each(['6', '6M', '-1h', '01/02/2027', '2027-01-02'])('does not guess what %s means', (text) => {
  expect(() => moment(text)).toThrow('Give an age');
});

it('splits a header at its first colon', () => {
  expect(addHeader('X-B: https://b', addHeader('X-A:1'))).toEqual({ 'X-A': '1', 'X-B': 'https://b' });
});
