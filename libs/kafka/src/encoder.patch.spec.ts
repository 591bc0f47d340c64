import { readFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import * as fc from 'fast-check';
import './encoder.patch.ts';
import { internal } from './kafkajs-internals.ts';

const Patched = internal('protocol/encoder.js');
const file = createRequire(import.meta.url).resolve('kafkajs/src/protocol/encoder.js');
const fresh = {};
new Function('module', 'require', readFileSync(file, 'utf8'))(fresh, () => internal('utils/long'));
const Original = fresh.exports;

const bytes = fc
  .tuple(fc.constantFrom(0, 1, 127, 128, 511, 512, 3000), fc.nat(255))
  .map(([length, fill]) => Buffer.alloc(length, `${fill},`));
const { writes } = fc.letrec((tie) => ({
  writes: fc.array(
    fc.oneof(
      { maxDepth: 3 },
      fc.tuple(fc.constantFrom('writeInt16', 'writeInt32', 'writeInt64', 'writeVarInt'), fc.nat(30_000)),
      fc.tuple(
        fc.constantFrom('writeString', 'writeBytes', 'writeVarIntBytes'),
        fc.option(fc.string({ size: 'large' })),
      ),
      fc.tuple(fc.constantFrom('writeBytes', 'writeVarIntBytes', 'writeBuffer'), bytes),
      fc.tuple(fc.constantFrom('writeEncoder', 'writeArray', 'writeVarIntArray'), tie('writes')),
      fc.tuple(fc.constant('toJSON')),
    ),
    { maxLength: 6 },
  ),
}));

function encode(Encoder, steps) {
  const encoder = new Encoder();
  for (const [method, value] of steps) {
    const inner = Array.isArray(value) && encode(Encoder, value);
    encoder[method](!inner ? value : method === 'writeEncoder' ? inner : [inner, inner]);
  }
  return encoder;
}

it("writes the same bytes as kafkajs's own encoder, however writes are nested", async () => {
  await fc.assert(
    fc.property(writes, (steps) => {
      const [patched, original] = [encode(Patched, steps), encode(Original, steps)];
      expect(patched.size()).toBe(original.size());
      expect(patched.buffer.toString('hex')).toBe(original.buffer.toString('hex'));
    }),
    { seed: 1, numRuns: 300 },
  );
});
