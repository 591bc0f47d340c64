import { Failure } from '../failure.ts';

const NEWLINE = 0x0a;
/** The largest event, with room for a byte order mark and a carriage return. */
export const MOST_LINE_BYTES = 1024 * 1024 + 4;

export interface Line {
  /** From 1, as an editor counts. */
  number: number;
  bytes: Buffer;
  /** How far into the input it ends. */
  endByte: number;
}

export class BadLine extends Failure {
  constructor(
    readonly line: number,
    reason: string,
  ) {
    super(`Line ${line}: ${reason}`);
  }
}

/** The lines that each chunk completes. Unlike node:readline, it bounds a line and does not end one at U+2028. */
export async function* readLines(input: AsyncIterable<Buffer>): AsyncGenerator<Line[]> {
  let rest: Buffer = Buffer.alloc(0);
  let number = 0;
  let endByte = 0;
  for await (const chunk of input) {
    const lines: Line[] = [];
    let start = 0;
    for (let end; (end = chunk.indexOf(NEWLINE, start)) >= 0; start = end + 1) {
      const bytes = start === 0 ? Buffer.concat([rest, chunk.subarray(0, end)]) : chunk.subarray(start, end);
      lines.push({ number: ++number, bytes, endByte: (endByte += bytes.length + 1) });
    }
    rest = start === 0 ? Buffer.concat([rest, chunk]) : chunk.subarray(start);
    yield lines;
    if (rest.length > MOST_LINE_BYTES) throw new BadLine(number + 1, 'is over 1 MiB, the most for one event.');
  }
  if (rest.length > 0) yield [{ number: number + 1, bytes: rest, endByte: endByte + rest.length }];
}
