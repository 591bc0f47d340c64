import { internal } from './kafkajs-internals.ts';

/*
 * kafkajs 2.2.4 nests ten encoders around a record, and each copies all that it holds into a new, zeroed buffer of up to
 * twice the size. That garbage made V8 collect its whole heap every second. With this, an encoder only refers to large
 * pieces, and joins them when its bytes are asked for.
 */

interface Encoder {
  /** The small writes since the last large piece. */
  buf: Buffer;
  offset: number;
  /** What comes before them. */
  pieces?: Buffer[];
  readonly buffer: Buffer;
  size(this: Encoder): number;
  ensureAvailable(this: Encoder, length: number): void;
  writeInt32(this: Encoder, value: number): Encoder;
  writeBufferInternal(this: Encoder, bytes: Buffer): void;
  writeBytes: (this: Encoder, value: unknown) => Encoder;
  writeEncoder(this: Encoder, inner: Encoder): Encoder;
  writeEncoderArray(this: Encoder, inners: Encoder[]): Encoder;
}

const LARGE_BYTES = 512;
const LEAST_ROOM_BYTES = 128;

const Encoder = internal('protocol/encoder.js') as { prototype: Encoder; nextPowerOfTwo: () => number };
const { prototype } = Encoder;
const { writeBytes } = prototype;

// Only the constructor still asks. Room is taken from Node's pool at the first write.
Encoder.nextPowerOfTwo = () => 0;

prototype.ensureAvailable = function (length) {
  if (this.offset + length <= this.buf.length) return;
  const larger = Buffer.allocUnsafe(Math.max(2 * this.offset + length, LEAST_ROOM_BYTES));
  if (this.offset > 0) this.buf.copy(larger, 0, 0, this.offset);
  this.buf = larger;
};

prototype.writeBufferInternal = function (bytes) {
  if (bytes.length < LARGE_BYTES) {
    this.ensureAvailable(bytes.length);
    this.buf.set(bytes, this.offset);
    this.offset += bytes.length;
  } else {
    (this.pieces ??= []).push(this.buf.subarray(0, this.offset), bytes);
    this.buf = this.buf.subarray(this.offset);
    this.offset = 0;
  }
};

prototype.writeBytes = function (value) {
  if (!Buffer.isBuffer(value)) return writeBytes.call(this, value);
  this.writeInt32(value.length).writeBufferInternal(value);
  return this;
};

prototype.writeEncoder = function ({ pieces, buf, offset }) {
  if (pieces) for (const piece of pieces) this.writeBufferInternal(piece);
  this.writeBufferInternal(buf.subarray(0, offset));
  return this;
};

prototype.writeEncoderArray = function (inners) {
  for (const inner of inners) this.writeEncoder(inner);
  return this;
};

prototype.size = function () {
  return this.pieces?.reduce((sum, { length }) => sum + length, this.offset) ?? this.offset;
};

Object.defineProperty(prototype, 'buffer', {
  get(this: Encoder): Buffer {
    if (this.pieces) {
      this.buf = Buffer.concat([...this.pieces, this.buf.subarray(0, this.offset)]);
      this.offset = this.buf.length;
      this.pieces = undefined;
    }
    return this.buf.subarray(0, this.offset);
  },
});
