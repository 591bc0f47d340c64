import * as fc from 'fast-check';
import { jsonPieces } from './json-pieces.ts';

const indented = (json) =>
  jsonPieces(json)
    .map(({ text }) => text)
    .join('');

it('lays out any JSON as JSON.stringify does, however it was spaced', async () => {
  await fc.assert(
    fc.property(
      fc.jsonValue({ maxDepth: 6, stringUnit: 'binary' }),
      fc.constantFrom('', ' ', '\t'),
      (value, spacing) => {
        expect(indented(JSON.stringify(value, null, spacing))).toBe(JSON.stringify(value, null, 2));
      },
    ),
    { seed: 1 },
  );
});

it('keeps digits, escapes and the order of keys', () => {
  expect(indented('{"b":9007199254740993,"2":1.10,"e":1E3,"s":"\\u0041"}')).toBe(
    '{\n  "b": 9007199254740993,\n  "2": 1.10,\n  "e": 1E3,\n  "s": "\\u0041"\n}',
  );
});

it('does not grow with the square of the nesting', () => {
  expect(indented('['.repeat(5000) + ']'.repeat(5000)).length).toBeLessThan(1_000_000);
});
