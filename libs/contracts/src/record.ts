import type { Fact, Topic } from './topics.ts';

/*
 * One Kafka record holds many facts, because clients and brokers pay by the record:
 *
 *   "GW" | version (1 byte) | length of the JSON (4 bytes, big-endian) | JSON array of facts | their bodies, in order
 *
 * In the JSON, `body` is the body's length in bytes.
 */
const MAGIC = 0x4757;
/** 2 has the layout of 1, and adds facts and fields that a reader of 1 would park or misread. */
const VERSION = 2;
const HEADER_BYTES = 7;

export interface EncodedFact {
  json: string;
  body: Buffer | undefined;
  bytes: number;
}

/** The record is sound, but this program is too old for it. Skipping it would lose data. */
export class NewerRecordError extends Error {}

export function encodeFact(fact: Fact): EncodedFact {
  const { body } = fact;
  const json = JSON.stringify(body ? { ...fact, body: body.length } : fact);
  return { json, body, bytes: Buffer.byteLength(json) + 1 + (body?.length ?? 0) };
}

export function encodeRecord(facts: readonly EncodedFact[]): Buffer {
  const record = Buffer.allocUnsafe(facts.reduce((sum, fact) => sum + fact.bytes, HEADER_BYTES + 2));
  const jsonBytes = record.write(`[${facts.map((fact) => fact.json).join(',')}]`, HEADER_BYTES);
  record.writeUInt16BE(MAGIC, 0);
  record.writeUInt8(VERSION, 2);
  record.writeUInt32BE(jsonBytes, 3);
  let end = HEADER_BYTES + jsonBytes;
  for (const { body } of facts) end += body?.copy(record, end) ?? 0;
  return record.subarray(0, end);
}

/** Throws on anything unreadable. Bodies are views of `record`: copy one to keep it for long. */
export function decodeRecord<F extends Fact>(topic: Topic<F>, record: Buffer): F[] {
  if (record.length < HEADER_BYTES || record.readUInt16BE(0) !== MAGIC) throw new Error('Not a Godwit record.');
  const version = record.readUInt8(2);
  if (version > VERSION) {
    throw new NewerRecordError(
      `A newer Godwit wrote to the topic ${topic.name} (format ${version}); upgrade this one.`,
    );
  }
  let end = HEADER_BYTES + record.readUInt32BE(3);
  const facts = (JSON.parse(record.toString('utf8', HEADER_BYTES, end)) as { body?: unknown }[]).map((fact) => {
    if (typeof fact.body === 'number') fact.body = record.subarray(end, (end += fact.body));
    return topic.fact.parse(fact);
  });
  if (end !== record.length) throw new Error('The lengths in the record do not add up.');
  return facts;
}
