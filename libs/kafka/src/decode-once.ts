import { decodeRecord, type Fact, type Topic } from '@godwit/contracts';

/** The consumers of one process read a record within about a second of each other. */
const MOST_BYTES = 4 * 1024 * 1024;

const recent = new Map<string, { facts: Fact[]; bytes: number }>();
let recentBytes = 0;

/**
 * Decodes a record once for all services in this process, which must leave its facts as they are. A record with bodies
 * is not kept, since those would hold on to all that was fetched with it.
 */
export function decodeOnce<F extends Fact>(topic: Topic<F>, key: string, record: Buffer): F[] {
  if (topic.compacted || !key) return decodeRecord(topic, record);
  const id = `${topic.name}/${key}/${record.length}`;
  const known = recent.get(id);
  if (known) return known.facts as F[];

  const facts = decodeRecord(topic, record);
  if (facts.some(({ body }) => body)) return facts;
  recent.set(id, { facts, bytes: record.length });
  recentBytes += record.length;
  for (const [oldId, { bytes }] of recent) {
    if (recentBytes <= MOST_BYTES) break;
    recent.delete(oldId);
    recentBytes -= bytes;
  }
  return facts;
}
