import * as fc from 'fast-check';
import { endOfValue, INVALID, pastSpace } from './json-value.ts';

function isAccepted(text, depth = 100) {
  const json = Buffer.from(text);
  const end = endOfValue(json, 0, depth);
  return end !== INVALID && pastSpace(json, end) === json.length;
}

function isJson(text) {
  try {
    JSON.parse(text);
    return true;
  } catch {
    return false;
  }
}

const piece = fc.constantFrom(
  ...'{}[],:"\\/ \t\r\n\f\0\x1f\x7f-+.eE019utbxaFg\u00a0é'.split(''),
  ...['true', 'false', 'null', 'nul', 'NaN', '""', '"a":', '\\u00e9', '\\ud83d', '\\u12'],
);

it('agrees with JSON.parse on any run of the pieces that JSON is made of', async () => {
  await fc.assert(
    fc.property(
      fc.array(piece, { maxLength: 5 }),
      fc.constantFrom('_', '"_"', '[_]', '{"a":_}', '{_}', '1_'),
      (pieces, frame) => {
        const text = frame.split('_').join(pieces.join(''));
        expect([text, isAccepted(text)]).toEqual([text, isJson(text)]);
      },
    ),
    { seed: 1, numRuns: 10_000 },
  );
});

it('agrees with JSON.parse on whole documents, and on damaged ones', async () => {
  await fc.assert(
    fc.property(
      fc.jsonValue(),
      fc.constantFrom('', '\t'),
      fc.nat(),
      fc.nat(2),
      piece,
      (value, indent, at, cut, added) => {
        const text = JSON.stringify(value, null, indent);
        expect(isAccepted(text)).toBe(true);
        const damaged = text.slice(0, at % text.length) + added + text.slice((at % text.length) + cut);
        expect([damaged, isAccepted(damaged)]).toEqual([damaged, isJson(damaged)]);
      },
    ),
    { seed: 2, numRuns: 3000 },
  );
});

it('refuses nesting beyond the depth that it is given', () => {
  expect([isAccepted('[{"a":[]}]', 3), isAccepted('[{"a":[]}]', 2)]).toEqual([true, false]);
});
