import { crc32c } from '@node-rs/crc32';
import * as fc from 'fast-check';
import './client.ts';
import { internal } from './kafkajs-internals.ts';

const original = internal('protocol/recordBatch/crc32C/crc32C.js');

it("sums as kafkajs's own code does, at any length and alignment", async () => {
  await fc.assert(
    fc.property(fc.uint8Array({ maxLength: 3000, size: 'max' }), fc.nat(8), (bytes, start) => {
      const view = Buffer.from(bytes).subarray(start);
      expect(crc32c(view)).toBe(original(view));
    }),
    { seed: 1 },
  );
});

it('is in place before kafkajs loads its encoder of batches', () => {
  expect(internal('protocol/recordBatch/crc32C')).toBe(crc32c);
});
