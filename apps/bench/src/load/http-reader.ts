import type { Readable } from 'node:stream';

const END_OF_HEAD = Buffer.from('\r\n\r\n');
const CONTENT_LENGTH = headerPattern('content-length');
const EMPTY: Buffer = Buffer.alloc(0);

/**
 * Cuts a socket's bytes into HTTP/1.1 requests or responses. node:http would take too much of the cores that the
 * generator shares with the sender.
 */
export class HttpReader {
  private unread = EMPTY;

  constructor(private readonly onMessage: (head: string, body: Buffer) => void) {}

  /** Reads all that comes. What is unreadable, and what `onMessage` throws, goes to `fail`. */
  follow(socket: Readable, fail: (error: unknown) => void): void {
    socket.on('data', (chunk: Buffer) => {
      try {
        this.push(chunk);
      } catch (error) {
        fail(error);
      }
    });
  }

  push(chunk: Buffer): void {
    const bytes = this.unread.length === 0 ? chunk : Buffer.concat([this.unread, chunk]);
    let start = 0;
    while (start < bytes.length) {
      const headEnd = bytes.indexOf(END_OF_HEAD, start);
      if (headEnd < 0) break;
      const bodyStart = headEnd + END_OF_HEAD.length;
      const head = bytes.toString('latin1', start, bodyStart);
      const length = CONTENT_LENGTH.exec(head)?.[1];
      if (length === undefined) throw new Error(`"${firstLine(head)}" came with no Content-Length.`);
      const end = bodyStart + Number(length);
      if (end > bytes.length) break;
      this.onMessage(head, bytes.subarray(bodyStart, end));
      start = end;
    }
    this.unread = start === bytes.length ? EMPTY : bytes.subarray(start);
  }
}

/** Matches a header in a message's head, and captures its value. */
export function headerPattern(name: string): RegExp {
  return new RegExp(`\\r\\n${name}: *([^\\r]*)`, 'i');
}

export function firstLine(head: string): string {
  return head.slice(0, head.indexOf('\r'));
}
