import { describeError } from '@godwit/runtime';
import { decompress } from './decompress.ts';
import { internal } from './kafkajs-internals.ts';

/** A record as kafkajs passes it on, or something that stands in for records. */
export interface FetchedMessage {
  offset: string;
  timestamp: string;
  key: Buffer | null;
  value: Buffer | null;
  /** Not a record: it only moves the reader past a transaction's marker, aborted records or compacted ones. */
  gap?: true;
  /** Why the batch that ends at this offset could not be read. */
  fault?: string;
}

export interface AbortedTransaction {
  producerId: string;
  firstOffset: string;
}

/** What one fetch may still unpack. The rest is fetched again. */
export interface Allowance {
  bytes: number;
  records: number;
}

export const MAX_UNPACKED_BYTES = 32 * 1024 * 1024;

/** Where the fields of a record batch begin, in Kafka's message format 2. */
const AT = {
  length: 8,
  afterLength: 12,
  magic: 16,
  attributes: 21,
  lastOffsetDelta: 23,
  firstTimestamp: 27,
  maxTimestamp: 35,
  producerId: 43,
  count: 57,
  records: 61,
};
const [CODEC, APPEND_TIME, TRANSACTIONAL, CONTROL] = [0x07, 0x08, 0x10, 0x20];

type Decoder = { readVarIntBytes(): Buffer };
const Decoder = internal('protocol/decoder.js') as new (bytes: Buffer) => Decoder;
const decodeRecord = internal('protocol/recordBatch/record/v0/decoder.js') as (
  decoder: Decoder,
  batch: { firstOffset: bigint; firstTimestamp: bigint },
) => FetchedMessage;

export function newAllowance(): Allowance {
  return { bytes: MAX_UNPACKED_BYTES, records: 50_000 };
}

/** The committed records from offset `from` on, in what a fetch brought for one partition. It never throws. */
export function readRecordSet(
  bytes: Buffer,
  from: number,
  aborted: AbortedTransaction[],
  allowance: Allowance,
): FetchedMessage[] {
  const isHidden = hiddenBatches(aborted);
  const messages: FetchedMessage[] = [];
  for (const batch of wholeBatches(bytes)) {
    if (allowance.bytes <= 0 || allowance.records <= 0) break;
    const firstOffset = Number(batch.readBigInt64BE(0));
    if (batch[AT.magic] !== 2 || batch.length < AT.records) {
      messages.push(standIn(firstOffset, { fault: 'The record is in a format older than Kafka 0.11.' }));
      continue;
    }
    const lastOffset = firstOffset + batch.readInt32BE(AT.lastOffsetDelta);
    const hidden = isHidden(batch, lastOffset);
    if (lastOffset < from) continue;
    const before = messages.length;
    try {
      for (const message of hidden ? [] : recordsOf(batch, allowance)) {
        if (Number(message.offset) < from) continue;
        if (allowance.records-- <= 0) return messages;
        messages.push(message);
      }
      if (messages.at(-1)?.offset !== String(lastOffset)) messages.push(standIn(lastOffset, { gap: true }));
    } catch (error) {
      messages.length = before;
      // Finding out may have cost as much as a whole fetch.
      allowance.bytes = 0;
      const fault = `The batch of offsets ${firstOffset} to ${lastOffset} cannot be unpacked: ${describeError(error)}`;
      messages.push(standIn(lastOffset, { fault }));
    }
  }
  return messages;
}

/** The broker cuts the last batch off at the size that was asked for. */
function* wholeBatches(bytes: Buffer): Generator<Buffer> {
  for (let start = 0; start + AT.afterLength <= bytes.length;) {
    const end = start + AT.afterLength + bytes.readUInt32BE(start + AT.length);
    if (end > bytes.length) return;
    yield bytes.subarray(start, end);
    start = end;
  }
}

/** Tells markers and aborted batches, given each batch in order. The broker lists transactions as they ended. */
function hiddenBatches(aborted: AbortedTransaction[]): (batch: Buffer, lastOffset: number) => boolean {
  const upcoming = aborted.toSorted((a, b) => Number(b.firstOffset) - Number(a.firstOffset));
  const aborting = new Set<string | undefined>();
  return (batch, lastOffset) => {
    const attributes = batch.readInt16BE(AT.attributes);
    if (!(attributes & (TRANSACTIONAL | CONTROL))) return false;
    while (Number(upcoming.at(-1)?.firstOffset) <= lastOffset) aborting.add(upcoming.pop()?.producerId);
    const producerId = String(batch.readBigInt64BE(AT.producerId));
    if (!(attributes & CONTROL)) return aborting.has(producerId);
    // A producer has one transaction at a time, so its next marker is the one that ends it.
    aborting.delete(producerId);
    return true;
  };
}

function* recordsOf(batch: Buffer, allowance: Allowance): Generator<FetchedMessage> {
  const attributes = batch.readInt16BE(AT.attributes);
  const count = batch.readInt32BE(AT.count);
  if (count <= 0) return;
  const unpacked = decompress(attributes & CODEC, batch.subarray(AT.records), MAX_UNPACKED_BYTES);
  allowance.bytes -= unpacked.length;
  const records = new Decoder(unpacked);
  const context = { firstOffset: batch.readBigInt64BE(0), firstTimestamp: batch.readBigInt64BE(AT.firstTimestamp) };
  for (let index = 0; index < count; index++) {
    const message = decodeRecord(new Decoder(records.readVarIntBytes()), context);
    if (attributes & APPEND_TIME) message.timestamp = String(batch.readBigInt64BE(AT.maxTimestamp));
    yield message;
  }
}

function standIn(offset: number, kind: Pick<FetchedMessage, 'gap' | 'fault'>): FetchedMessage {
  return { offset: String(offset), timestamp: '-1', key: null, value: null, ...kind };
}
