import * as fc from 'fast-check';
import { printable } from './terminal-text.ts';

it('shows escapes, line breaks and direction marks as text, and leaves letters alone', () => {
  expect(printable('\x1b[2J\r\n\u202e Zoë 東京 🐦')).toBe('\\u001b[2J\\u000d\\u000a\\u202e Zoë 東京 🐦');
});

it('lets no control character through', async () => {
  const property = fc.property(fc.string({ unit: fc.nat(0xff).map((code) => String.fromCharCode(code)) }), (text) => {
    expect(printable(text)).toMatch(/^[ -~\xa0-\xff]*$/);
  });
  await fc.assert(property, { seed: 1 });
});
