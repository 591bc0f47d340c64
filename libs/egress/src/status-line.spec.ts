import * as fc from 'fast-check';
import { readStatusLine } from './status-line.ts';

it('finds the final status past interim answers, and changes nothing but a 100', () =>
  fc.assert(
    fc.property(fc.array(fc.constantFrom(100, 102, 103)), fc.integer({ min: 200, max: 599 }), (interim, status) => {
      const answer = (codes) => [...codes, status, 100].map((code) => `HTTP/1.1 ${code} X\r\na: b\r\n\r\n`).join('');
      const bytes = Buffer.from(answer(interim));
      expect(readStatusLine(bytes)).toBe(status);
      expect(bytes.toString()).toBe(answer(interim.map((code) => (code === 100 ? 102 : code))));
    }),
    { seed: 1 },
  ));

it.each(['', 'HTTP/1.1 20', 'HTTP/1.1 2000 OK', 'HTTP/1.1 103 Hints\r\n', '220 mail ready 200\r\n'])(
  'finds no status in %j',
  (text) => expect(readStatusLine(Buffer.from(text))).toBeUndefined(),
);
