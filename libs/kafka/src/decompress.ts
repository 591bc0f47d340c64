import { gunzipSync, zstdDecompressSync } from 'node:zlib';
import { decompressFrameSync } from 'lz4-napi';
import { uncompressSync } from 'snappy';

type Codec = (packed: Buffer, mostBytes: number) => Buffer;

/** By Kafka's number for each. */
const codecs: Codec[] = [
  (packed) => packed,
  (packed, maxOutputLength) => gunzipSync(packed, { maxOutputLength }),
  unsnappy,
  unlz4,
  (packed, maxOutputLength) => zstdDecompressSync(packed, { maxOutputLength }),
];

/** Throws on damaged input, and rather than unpack much more than `mostBytes`. */
export function decompress(codec: number, packed: Buffer, mostBytes: number): Buffer {
  const unpack = codecs[codec];
  if (!unpack) throw new Error(`Compression type ${codec} is unknown.`);
  return unpack(packed, mostBytes);
}

const SNAPPY_JAVA_MAGIC = Buffer.from('\x82SNAPPY\0', 'latin1');
const SNAPPY_JAVA_HEADER_BYTES = 16;

/** The Java client writes a header and blocks that each follow their length; librdkafka writes one bare block. */
function unsnappy(packed: Buffer, mostBytes: number): Buffer {
  const blocks = [];
  if (packed.subarray(0, SNAPPY_JAVA_MAGIC.length).equals(SNAPPY_JAVA_MAGIC)) {
    for (let at = SNAPPY_JAVA_HEADER_BYTES; at < packed.length;) {
      blocks.push(packed.subarray(at + 4, (at += 4 + packed.readUInt32BE(at))));
    }
  } else blocks.push(packed);
  if (blocks.reduce((sum, block) => sum + declaredBytes(block), 0) > mostBytes) throw tooLarge(mostBytes);
  return Buffer.concat(blocks.map((block) => uncompressSync(block, { asBuffer: true }) as Buffer));
}

/** A snappy block starts with its unpacked size, seven bits to a byte. */
function declaredBytes(block: Buffer): number {
  let bytes = 0;
  for (const [index, byte] of block.subarray(0, 5).entries()) {
    bytes += (byte & 0x7f) * 128 ** index;
    if (byte < 0x80) break;
  }
  return bytes;
}

const [LZ4_DICTIONARY, LZ4_CONTENT_CHECKSUM, LZ4_CONTENT_SIZE, LZ4_BLOCK_CHECKSUMS] = [0x01, 0x04, 0x08, 0x10];
const LZ4_MAGIC = 0x184d2204;

/** The library takes no limit. A frame names the most that one block unpacks to, and writers fill all but the last. */
function unlz4(packed: Buffer, mostBytes: number): Buffer {
  if (packed.readUInt32LE(0) !== LZ4_MAGIC) throw new Error('It is not an LZ4 frame.');
  const bytesIf = (flag: number, bytes: number) => (packed.readUInt8(4) & flag ? bytes : 0);
  const blockBytes = 2 ** (8 + 2 * ((packed.readUInt8(5) >> 4) & 7));
  let at = 7 + bytesIf(LZ4_CONTENT_SIZE, 8) + bytesIf(LZ4_DICTIONARY, 4);
  for (let blocks = 0; packed.readUInt32LE(at) !== 0; blocks++) {
    if (blocks * blockBytes >= mostBytes) throw tooLarge(mostBytes);
    at += 4 + (packed.readUInt32LE(at) & 0x7fffffff) + bytesIf(LZ4_BLOCK_CHECKSUMS, 4);
  }
  return decompressFrameSync(packed.subarray(0, at + 4 + bytesIf(LZ4_CONTENT_CHECKSUM, 4)));
}

function tooLarge(mostBytes: number): Error {
  return new Error(`It holds more than ${mostBytes} bytes.`);
}
