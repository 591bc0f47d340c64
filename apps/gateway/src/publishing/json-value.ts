export const [QUOTE, BACKSLASH, COLON, COMMA, SPACE] = [0x22, 0x5c, 0x3a, 0x2c, 0x20];
export const [OPEN_OBJECT, CLOSE_OBJECT, OPEN_ARRAY, CLOSE_ARRAY] = [0x7b, 0x7d, 0x5b, 0x5d];
const [MINUS, PLUS, POINT, ZERO, NINE, LOWER_E, UPPER_E] = [0x2d, 0x2b, 0x2e, 0x30, 0x39, 0x65, 0x45];
const WORDS = ['true', 'false', 'null'].map((word) => Buffer.from(word));
const LOWER_U = 0x75;
const HEX_DIGITS = new Set(Buffer.from('0123456789abcdefABCDEF'));
const PLAIN_ESCAPES = new Set(Buffer.from('"\\/bfnrt'));

export const INVALID = -1;

/**
 * Where the JSON value that begins at `start`, after any space, ends. `INVALID` if it is malformed, or nested deeper than
 * `depth`. It builds nothing, which makes it several times faster than `JSON.parse`. UTF-8 is the caller's to check.
 */
export function endOfValue(json: Buffer, start: number, depth: number): number {
  let at = pastSpace(json, start);
  const first = byteAt(json, at);
  if (first === QUOTE) return endOfString(json, at);
  if (first !== OPEN_OBJECT && first !== OPEN_ARRAY) return first > NINE ? endOfWord(json, at) : endOfNumber(json, at);
  if (depth === 0) return INVALID;

  const closing = first === OPEN_OBJECT ? CLOSE_OBJECT : CLOSE_ARRAY;
  at = pastSpace(json, at + 1);
  if (byteAt(json, at) === closing) return at + 1;
  for (;;) {
    if (first === OPEN_OBJECT && (at = pastKey(json, at)) === INVALID) return INVALID;
    if ((at = endOfValue(json, at, depth - 1)) === INVALID) return INVALID;
    at = pastSpace(json, at);
    const next = byteAt(json, at++);
    if (next !== COMMA) return next === closing ? at : INVALID;
  }
}

export function pastSpace(json: Buffer, start: number): number {
  for (let at = start; ; at++) {
    const byte = byteAt(json, at);
    if (byte > SPACE || (byte !== SPACE && byte !== 0x0a && byte !== 0x0d && byte !== 0x09)) return at;
  }
}

/** NUL is valid nowhere, so it also stands for the end. One read past the end would slow every later one down. */
function byteAt(json: Buffer, at: number): number {
  return at < json.length ? (json[at] as number) : 0;
}

function pastKey(json: Buffer, start: number): number {
  const quote = pastSpace(json, start);
  const end = byteAt(json, quote) === QUOTE ? endOfString(json, quote) : INVALID;
  if (end === INVALID) return INVALID;
  const colon = pastSpace(json, end);
  return byteAt(json, colon) === COLON ? colon + 1 : INVALID;
}

function endOfString(json: Buffer, quote: number): number {
  for (let at = quote + 1; at < json.length; at++) {
    const byte = json[at] as number;
    if (byte === QUOTE) return at + 1;
    if (byte < SPACE) return INVALID;
    if (byte === BACKSLASH && !isEscape(json, ++at)) return INVALID;
  }
  return INVALID;
}

function isEscape(json: Buffer, at: number): boolean {
  if (byteAt(json, at) !== LOWER_U) return PLAIN_ESCAPES.has(byteAt(json, at));
  for (let digit = 1; digit <= 4; digit++) if (!HEX_DIGITS.has(byteAt(json, at + digit))) return false;
  return true;
}

function endOfWord(json: Buffer, start: number): number {
  for (const word of WORDS) {
    let matched = 0;
    while (matched < word.length && byteAt(json, start + matched) === word[matched]) matched++;
    if (matched === word.length) return start + matched;
  }
  return INVALID;
}

function endOfNumber(json: Buffer, start: number): number {
  let at = byteAt(json, start) === MINUS ? start + 1 : start;
  at = byteAt(json, at) === ZERO ? at + 1 : endOfDigits(json, at);
  if (at !== INVALID && byteAt(json, at) === POINT) at = endOfDigits(json, at + 1);
  if (at === INVALID || (byteAt(json, at) !== LOWER_E && byteAt(json, at) !== UPPER_E)) return at;
  const sign = byteAt(json, ++at);
  return endOfDigits(json, sign === MINUS || sign === PLUS ? at + 1 : at);
}

function endOfDigits(json: Buffer, start: number): number {
  let at = start;
  while (byteAt(json, at) >= ZERO && byteAt(json, at) <= NINE) at++;
  return at > start ? at : INVALID;
}
