import * as fc from 'fast-check';
import { readEvent } from './webhook-event.ts';

const dataOf = (json) => readEvent('id', Buffer.from(`{"type":"t","data":${json}}`)).data;

it('reads data as JSON.parse does, and an integer too long for a number as its digits', async () => {
  const text = fc.array(fc.constantFrom('"', '\\', '\0', '東', ':', '9007199254740993')).map((parts) => parts.join(''));
  const long = fc.tuple(fc.constantFrom('', '-'), fc.bigInt(2n ** 53n, 10n ** 40n)).map((parts) => parts.join(''));
  const safe = fc.oneof(fc.maxSafeInteger(), fc.double({ min: -1e15, max: 1e15, noNaN: true }));
  await fc.assert(
    fc.property(text, long, safe, (text, long, safe) => {
      const rest = JSON.stringify({ [text]: text, safe });
      expect(dataOf(`[${rest}, ${long},${rest}]`)).toEqual([JSON.parse(rest), long, JSON.parse(rest)]);
    }),
    { seed: 8 },
  );
  expect(dataOf('[0.12345678901234567890, 1e300]')).toEqual([Number('0.12345678901234567890'), 1e300]);
});

it.each(['', 'null', '[1]', '{"type":7', '{"type":7,"timestamp":1}'])('makes an event of the body %j', (text) => {
  const body = Buffer.from(text);
  expect(readEvent('id', body)).toEqual({ id: 'id', type: '', timestamp: '', data: undefined, body });
});
