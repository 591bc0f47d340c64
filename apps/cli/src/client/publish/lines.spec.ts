import * as fc from 'fast-check';
import { eventReader } from './line-event.ts';
import { MOST_LINE_BYTES, readLines } from './lines.ts';

async function eventsOf(chunks, key = 'key', organization = undefined) {
  const eventOf = eventReader(key, organization);
  const events = [];
  for await (const lines of readLines(chunks.map((chunk) => Buffer.from(chunk))))
    events.push(...lines.flatMap((line) => eventOf(line) ?? []));
  return events;
}

const lineWith = (data) => `{"organization_id":"acme","type":"a","data":${data}}`;

it('D6: keeps the bytes of data and the numbers of lines, however the input is saved and cut', async () => {
  const data = fc.oneof(fc.json({ stringUnit: 'binary' }), fc.constantFrom('9007199254740993', ' 1.10 ', '"\u2028"'));
  const saved = fc.record({
    lines: fc.array(fc.option(data, { freq: 3 })),
    start: fc.constantFrom('', '\ufeff'),
    newline: fc.constantFrom('\n', '\r\n', ' \t\n'),
    lastNewline: fc.boolean(),
    chunkBytes: fc.integer({ min: 1, max: 200 }),
  });
  const property = fc.asyncProperty(saved, async ({ lines, start, newline, lastNewline, chunkBytes }) => {
    const texts = lines.map((each) => (each === null ? '' : lineWith(each)));
    const bytes = Buffer.from(start + texts.join(newline) + (lastNewline ? newline : ''));
    const chunks = [];
    for (let at = 0; at < bytes.length; at += chunkBytes) chunks.push(bytes.subarray(at, at + chunkBytes));
    const found = (await eventsOf(chunks)).map(({ line, json }) => [line, json.replace(/,"id":"whe_\w{26}"}$/, '}')]);
    expect(found).toEqual(texts.flatMap((text, index) => (text ? [[index + 1, text]] : [])));
  });
  await fc.assert(property, { seed: 1 });
});

it('gives ascending ids that depend on the key, also in place of a null, and keeps chosen ones', async () => {
  const input = ['{"type":"a"}\n{"id":null}\n{"id":"mine"}'];
  const ids = async (key) => (await eventsOf(input, key)).map(({ json }) => JSON.parse(json).id);
  const [first, second, chosen] = await ids('one');
  expect(first).toMatch(/^whe_[0-7][0-9a-hjkmnp-tv-z]{25}$/);
  expect([second > first, chosen]).toEqual([true, 'mine']);
  expect(await ids('one')).toEqual([first, second, chosen]);
  expect(await ids('two')).not.toContain(first);
});

it("fills in the organization, and refuses another's line", async () => {
  const [event] = await eventsOf(['{"type":"a"}'], 'key', 'acme');
  expect(JSON.parse(event.json).organization_id).toBe('acme');
  await expect(eventsOf([lineWith(1)], 'key', 'other')).rejects.toThrow('Line 1: is for another organization');
});

it.each([
  ['{"type":"a"},{"type":"b"}', 'is not JSON'],
  ['{', 'is not JSON'],
  ['{"type":"a"}\r{"type":"b"}', 'holds several, parted by CR'],
  ['[{"type":"a"}]', 'is not an event'],
  ['null', 'is not an event'],
  ['{}', 'is not an event'],
  [Buffer.from(lineWith('"Zoë"'), 'latin1'), 'is not UTF-8'],
  ['x'.repeat(MOST_LINE_BYTES + 1), 'is over 1 MiB'],
])('names bad line %#', async (line, reason) => {
  await expect(eventsOf([`${lineWith(1)}\n\n`, line])).rejects.toThrow(`Line 3: ${reason}`);
});
