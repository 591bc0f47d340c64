import * as fc from 'fast-check';
import { ApiError } from '../api/api-error.ts';
import { readEvent, readEventBatch } from './event-reader.ts';

const space = fc.constantFrom('', ' ', '\r\n', '\t \n');
const tricky = fc.constantFrom('data', '"data":', '}', ']', '{[', ',', '\\', '\\"', 'é🐦');
const value = fc.letrec((tie) => ({
  value: fc.oneof(
    { depthSize: 'small' },
    fc.jsonValue({ maxDepth: 1 }),
    tricky,
    fc.array(tie('value'), { maxLength: 3 }),
    fc.dictionary(tricky, tie('value'), { maxKeys: 3 }),
  ),
})).value;
const data = fc.oneof(
  fc.tuple(value, space).map(([json, indent]) => JSON.stringify(json, null, indent)),
  fc.constantFrom('9007199254740993', '1.10', '1E3', '-0', '"\\u0000\\/"'),
);
const event = fc
  .tuple(data, space, fc.constantFrom('"data"', '"d\\u0061ta"'), fc.nat(2))
  .map(([json, gap, key, place]) => ({
    json,
    text: `{${['"organization_id":"data"', '"type":"data"'].toSpliced(place, 0, [gap, key, gap, ':', gap, json, gap].join('')).join()}}`,
  }));

it('D6: finds the bytes of data, which parse to what JSON.parse finds', async () => {
  await fc.assert(
    fc.property(event, ({ json, text }) => {
      const found = readEvent(Buffer.from(text)).data.toString();
      expect(found).toBe(json);
      expect(JSON.parse(found)).toEqual(JSON.parse(text).data);
    }),
    { seed: 1, numRuns: 500 },
  );
});

it('D6: finds the data of each event in a batch', async () => {
  await fc.assert(
    fc.property(fc.array(event, { minLength: 1 }), space, (events, gap) => {
      const found = readEventBatch(Buffer.from(`{"events":${gap}[${events.map(({ text }) => text).join(`,${gap}`)}]}`));
      expect(found.map((each) => each.data.toString())).toEqual(events.map(({ json }) => json));
    }),
    { seed: 2 },
  );
});

it('either refuses damaged input with a 4xx, or reads what JSON.parse reads', async () => {
  await fc.assert(
    fc.property(
      event,
      fc.nat(),
      fc.nat(3),
      fc.constantFrom('', '"', '\\', '{', '}', '[', ']', ',', ':'),
      ({ text }, at, cut, added) => {
        const damaged = Buffer.from(text.slice(0, at % text.length) + added + text.slice((at % text.length) + cut));
        let found;
        try {
          found = readEvent(damaged);
        } catch (error) {
          expect([400, 422]).toContain(ApiError.from(error).status);
          return;
        }
        expect(JSON.parse(found.data)).toEqual(JSON.parse(damaged).data);
      },
    ),
    { seed: 3, numRuns: 2000 },
  );
});

it('takes the last of two data members, as JSON.parse does, and refuses two lists of events', () => {
  const twice = '{"data":1,"organization_id":"a","type":"a","data":2}';
  expect(readEvent(Buffer.from(twice)).data.toString()).toBe('2');
  expect(() => readEventBatch(Buffer.from(`{"events":[${twice}],"events":[${twice}]}`))).toThrow('only once');
});

it('allows data to be nested 512 deep, and no deeper', () => {
  const nested = (depth) =>
    Buffer.from(`{"organization_id":"a","type":"a","data":${'['.repeat(depth)}${']'.repeat(depth)}}`);
  expect(readEvent(nested(512)).data).toHaveLength(1024);
  expect(() => readEvent(nested(513))).toThrow('nested at most 512 deep');
});

it('refuses too large an event of a batch before parsing any of it', () => {
  const unparsable = Buffer.from(`{"events":[{"data":?},{"data":[${'{},'.repeat(400_000)}]}]}`);
  expect(() => readEventBatch(unparsable)).toThrow('events[1]: an event may be at most');
});
