import { Readable } from 'node:stream';
import { setImmediate } from 'node:timers/promises';
import * as fc from 'fast-check';
import { gather } from './gather.ts';

const most = { messages: 5, bytes: 100 };

it('hands over every message once and in order, in batches within the limits', async () => {
  const property = fc.asyncProperty(fc.array(fc.nat(60), { maxLength: 60, size: 'max' }), async (sizes) => {
    const messages = sizes.map((size, index) => Buffer.alloc(size, index));
    const batches = await Array.fromAsync(gather(Readable.from(messages), most, new AbortController().signal));
    expect(batches.flat()).toEqual(messages);
    for (const batch of batches) {
      expect(batch.length).toBeLessThanOrEqual(most.messages);
      expect(Buffer.concat(batch.slice(0, -1)).length).toBeLessThan(most.bytes);
    }
  });
  await fc.assert(property, { seed: 7 });
});

it('stops reading while its batch is not taken, and ends when aborted', async () => {
  let read = 0;
  const source = new Readable({
    objectMode: true,
    highWaterMark: 1,
    read() {
      this.push(++read < 1000 ? Buffer.alloc(1) : null);
    },
  });
  const abort = new AbortController();
  const batches = gather(source, most, abort.signal);
  await batches.next();
  await setImmediate();
  expect(source.isPaused()).toBe(true);
  expect(read).toBeLessThanOrEqual(2 * most.messages + 1);
  abort.abort();
  expect((await batches.next()).done).toBe(true);
});
