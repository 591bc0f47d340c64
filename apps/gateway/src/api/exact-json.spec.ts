import * as fc from 'fast-check';
import { parseExactly } from './exact-json.ts';

it('keeps the digits of any number, and any other JSON as it is', async () => {
  const number = fc.stringMatching(/^-?(0|[1-9]\d{0,30})(\.\d{1,30})?([eE][+-]?\d{1,3})?$/);
  const property = fc.property(number, fc.jsonValue(), (digits, value) => {
    const text = `[${digits},${JSON.stringify(value)}]`;
    expect(JSON.stringify(parseExactly(text))).toBe(text);
  });
  await fc.assert(property, { seed: 1 });
});
