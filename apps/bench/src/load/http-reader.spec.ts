import * as fc from 'fast-check';
import { HttpReader } from './http-reader.ts';

const message = fc
  .record({
    name: fc.mixedCase(fc.constant('content-length')),
    body: fc.string({ unit: fc.constantFrom('a', 'é', '\r\n', 'content-length: 9') }),
  })
  .map(({ name, body }) => ({
    head: `POST / HTTP/1.1\r\nx-content-length: 1\r\n${name}: ${Buffer.byteLength(body)}\r\n\r\n`,
    body,
  }));

it('finds the same messages wherever the bytes are cut', async () => {
  await fc.assert(
    fc.property(fc.array(message), fc.array(fc.integer({ min: 1, max: 200 }), { minLength: 1 }), (sent, sizes) => {
      const read = [];
      const reader = new HttpReader((head, body) => read.push({ head, body: body.toString() }));
      const bytes = Buffer.from(sent.map(({ head, body }) => head + body).join(''));
      for (let at = 0, turn = 0; at < bytes.length; turn++) {
        reader.push(bytes.subarray(at, (at += sizes[turn % sizes.length])));
      }
      expect(read).toEqual(sent);
    }),
    { seed: 1 },
  );
});

it('refuses a message whose length it cannot know', () => {
  const chunked = Buffer.from('HTTP/1.1 202 Accepted\r\ntransfer-encoding: chunked\r\n\r\n');
  expect(() => new HttpReader(() => undefined).push(chunked)).toThrow('"HTTP/1.1 202 Accepted" came with no');
});
