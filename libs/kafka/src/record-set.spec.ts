import { gzipSync, zstdCompressSync } from 'node:zlib';
import * as fc from 'fast-check';
import { compressFrameSync } from 'lz4-napi';
import { compressSync } from 'snappy';
import { internal } from './kafkajs-internals.ts';
import { MAX_UNPACKED_BYTES, newAllowance, readRecordSet } from './record-set.ts';

const Record = internal('protocol/recordBatch/record/v0');
const [TRANSACTIONAL, CONTROL] = [0x10, 0x20];

function snappyAsJava(bytes) {
  const blocks = [bytes.subarray(0, 5), bytes.subarray(5)].map((part) => compressSync(part));
  const sized = blocks.flatMap((block) => [Buffer.from(block.length.toString(16).padStart(8, '0'), 'hex'), block]);
  return Buffer.concat([Buffer.from('82534e41505059000000000100000001', 'hex'), ...sized]);
}

const codecs = {
  none: [0, (bytes) => bytes],
  gzip: [1, gzipSync],
  snappy: [2, (bytes) => compressSync(bytes)],
  'snappy in blocks': [2, snappyAsJava],
  lz4: [3, (bytes) => compressFrameSync(bytes)],
  'lz4 with checksums': [3, (bytes) => compressFrameSync(bytes, { blockChecksums: true, contentChecksum: true })],
  zstd: [4, zstdCompressSync],
};

function batch(offset, values, { codec = 'none', flags = 0, producerId = -1, key = null } = {}) {
  const [type, pack] = codecs[codec];
  const records = values.map(
    (value, index) => Record({ offsetDelta: index, timestampDelta: index, key, value }).buffer,
  );
  const bytes = Buffer.concat([Buffer.alloc(61), pack(Buffer.concat(records))]);
  bytes.writeBigInt64BE(BigInt(offset), 0);
  bytes.writeInt32BE(bytes.length - 12, 8);
  bytes.writeInt8(2, 16);
  bytes.writeInt16BE(type | flags, 21);
  bytes.writeInt32BE(values.length - 1, 23);
  bytes.writeBigInt64BE(BigInt(1000 + offset), 27);
  bytes.writeBigInt64BE(7n, 35);
  bytes.writeBigInt64BE(BigInt(producerId), 43);
  bytes.writeInt32BE(values.length, 57);
  return bytes;
}

const read = (batches, from = 0, aborted = []) => readRecordSet(Buffer.concat(batches), from, aborted, newAllowance());
const codec = fc.constantFrom(...Object.keys(codecs));
const lists = fc.array(fc.tuple(codec, fc.array(fc.string(), { minLength: 1 })), { minLength: 1 });

function logOf(contents) {
  let end = 0;
  return contents.map(([codec, values]) => batch((end += values.length) - values.length, values, { codec }));
}

it('reads every record once, in any compression, however small the allowance, and leaves a batch that was cut off', async () => {
  await fc.assert(
    fc.property(lists, fc.integer({ min: 1, max: 20 }), fc.nat(60), (contents, most, cut) => {
      const bytes = Buffer.concat([...logOf(contents), batch(999, ['cut']).subarray(0, cut)]);
      const seen = [];
      for (let part; (part = readRecordSet(bytes, seen.length, [], { bytes: 1e6, records: most })).length > 0;) {
        expect(part.length).toBeLessThanOrEqual(most);
        seen.push(...part.map(({ offset, timestamp, value }) => [offset, timestamp, String(value)]));
      }
      const values = contents.flatMap(([, values]) => values);
      expect(seen).toEqual(values.map((value, index) => [String(index), String(1000 + index), value]));
    }),
    { seed: 1 },
  );
});

it('hides exactly the aborted records of overlapping transactions, whatever their keys', async () => {
  const steps = fc.array(fc.tuple(fc.nat(3), fc.constantFrom('write', 'write', 'commit', 'abort')), { minLength: 12 });
  await fc.assert(
    fc.property(steps, fc.nat(11), (steps, from) => {
      const [open, aborted, committed] = [[[], [], [], []], [], []];
      const log = [...steps, ...[0, 1, 2, 3].map((id) => [id, 'commit'])].map(([producerId, step], offset) => {
        if (step === 'write') open[producerId].push(offset);
        else {
          const offsets = open[producerId].splice(0);
          if (step === 'commit') committed.push(...offsets);
          else if (offsets.length > 0 && offset >= from)
            aborted.push({ producerId: String(producerId), firstOffset: String(offsets[0]) });
        }
        const flags = TRANSACTIONAL | (step === 'write' ? 0 : CONTROL);
        return batch(offset, ['x'], { flags, producerId, key: Buffer.from([0, 0, 0, Number(step === 'commit')]) });
      });
      const messages = read(log.slice(from), from, aborted);
      expect(messages.filter(({ gap }) => !gap).map(({ offset }) => Number(offset))).toEqual(
        committed.filter((offset) => offset >= from).sort((a, b) => a - b),
      );
      expect(messages.at(-1).offset).toBe(String(log.length - 1));
    }),
    { seed: 2, numRuns: 300 },
  );
});

it('gets past a batch with damaged records', async () => {
  await fc.assert(
    fc.property(codec, fc.nat(), fc.nat(255), (codec, at, byte) => {
      const damaged = batch(0, ['one', 'two'], { codec });
      damaged[61 + (at % (damaged.length - 61))] = byte;
      expect(read([damaged]).at(-1).offset).toBe('1');
    }),
    { seed: 3, numRuns: 500 },
  );
});

it.each(['gzip', 'snappy', 'lz4', 'zstd'])('does not unpack a %s batch that is too large', (codec) => {
  const log = [batch(0, [Buffer.alloc(MAX_UNPACKED_BYTES + 1)], { codec }), batch(1, ['next'])];
  expect(read(log)).toMatchObject([{ offset: '0', fault: expect.stringMatching(/(larger|more) than 33554432 bytes/) }]);
  expect(String(read(log.slice(1), 1)[0].value)).toBe('next');
});

it("takes the broker's time from a topic that stamps its records", () => {
  expect(read([batch(0, ['a'], { flags: 0x08 })])[0].timestamp).toBe('7');
});
