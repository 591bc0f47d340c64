import { hash, randomFillSync } from 'node:crypto';

export type IdPrefix = 'whk' | 'whe' | 'wha' | 'whr' | 'key' | 'req';

const ALPHABET = '0123456789abcdefghjkmnpqrstvwxyz';
const COUNTER_DIGITS = 4;
const COUNTER_LIMIT = 32 ** COUNTER_DIGITS;
const RANDOM_DIGITS = 12;

/** Filled for many milliseconds at a time, since each call for random bytes is slow. */
const entropy = Buffer.alloc(256 * RANDOM_DIGITS);
let entropyUsed = entropy.length;
let stemMs = 0;
let stem = '';
let counter = 0;

/**
 * A prefix and 26 Crockford base32 characters: 10 of time, 12 random ones for each millisecond, and a counter.
 * Ids made by one process always ascend, also while its clock steps back.
 */
export function newId(prefix: IdPrefix, nowMs: number = Date.now()): string {
  if (nowMs > stemMs || counter === COUNTER_LIMIT) {
    stemMs = Math.max(nowMs, stemMs + 1);
    stem = base32(stemMs, 10);
    if (entropyUsed === entropy.length) {
      randomFillSync(entropy);
      entropyUsed = 0;
    }
    for (let digit = 0; digit < RANDOM_DIGITS; digit++) stem += ALPHABET.charAt(entropy.readUInt8(entropyUsed++) & 31);
    counter = 0;
  }
  return `${prefix}_${stem}${base32(counter++, COUNTER_DIGITS)}`;
}

/** An id of the same form that is always the same for `source`, and does not sort by time. */
export function derivedId(prefix: IdPrefix, source: string): string {
  const digest = hash('sha256', source, 'buffer');
  // 26 characters hold 130 bits. Readers of ULIDs want the top two to be zero.
  let id = `${prefix}_${ALPHABET.charAt(digest.readUInt8(0) & 7)}`;
  for (const byte of digest.subarray(1, 26)) id += ALPHABET.charAt(byte & 31);
  return id;
}

export function idPattern(prefix: IdPrefix): RegExp {
  return new RegExp(`^${prefix}_[${ALPHABET}]{26}$`);
}

/** The id of the event at a place in the inbox: 10 characters of time, then 3, 8 and 5 of the others. */
export function positionId(timeMs: number, partition: number, offset: number, checksum: number): string {
  return `whe_${base32(timeMs, 10)}${base32(partition, 3)}${base32(offset, 8)}${base32(checksum, 5)}`;
}

function base32(value: number, digits: number): string {
  let text = '';
  for (let rest = value; text.length < digits; rest = Math.floor(rest / 32)) text = ALPHABET.charAt(rest % 32) + text;
  return text;
}
