import { withDeadline } from '../deadline.ts';
import { checkWholeNumbers, LONGEST_TIMER_MS } from '../options.ts';
import { Refusal } from './refusal.ts';

export type Chunks = AsyncIterable<Uint8Array> | Iterable<Uint8Array>;

export interface BodyLimits {
  /** A longer body is answered 413. 2 MiB by default. */
  maxBodyBytes?: number;
  /** What unanswered requests may hold together; more is answered 503. 64 MiB by default. */
  maxBytesInFlight?: number;
  /** A body that takes longer to arrive is answered 408. 30 s by default. */
  bodyTimeoutMs?: number;
}

const MIB = 1024 * 1024;
/** Charged for each request beside its body, so that one budget bounds their number too. */
const REQUEST_BYTES = 8 * 1024;

/** Reads bodies within a budget of memory. Nobody is trusted yet at this point, as the signature covers the body. */
export class BodyReader {
  private readonly limits: Required<BodyLimits>;
  private bytesInFlight = 0;

  constructor({ maxBodyBytes = 2 * MIB, maxBytesInFlight = 64 * MIB, bodyTimeoutMs = 30_000 }: BodyLimits) {
    checkWholeNumbers({ maxBodyBytes, maxBytesInFlight });
    checkWholeNumbers({ bodyTimeoutMs }, LONGEST_TIMER_MS);
    if (maxBytesInFlight < maxBodyBytes + REQUEST_BYTES)
      throw new RangeError(`maxBytesInFlight must exceed maxBodyBytes by ${REQUEST_BYTES} or more.`);
    this.limits = { maxBodyBytes, maxBytesInFlight, bodyTimeoutMs };
  }

  /** The body counts against the budget until `use` has ended. */
  async read<T>(source: Chunks, use: (body: Buffer) => Promise<T>): Promise<T> {
    const { maxBodyBytes, maxBytesInFlight, bodyTimeoutMs } = this.limits;
    const chunks: Uint8Array[] = [];
    let heldBytes = 0;
    let ended = false;
    const hold = (bytes: number): void => {
      if (heldBytes + bytes > REQUEST_BYTES + maxBodyBytes)
        throw new Refusal(413, `The body is longer than ${maxBodyBytes} bytes.`);
      if (this.bytesInFlight + bytes > maxBytesInFlight) throw Refusal.unavailable('Too many requests are under way.');
      heldBytes += bytes;
      this.bytesInFlight += bytes;
    };
    const collect = async (): Promise<void> => {
      try {
        for await (const chunk of source) {
          if (ended) return;
          hold(chunk.length);
          chunks.push(chunk);
        }
      } catch (error) {
        throw error instanceof Refusal ? error : new Refusal(400, 'The body was cut off.');
      }
    };

    try {
      hold(REQUEST_BYTES);
      await withDeadline(collect(), bodyTimeoutMs, () => new Refusal(408, 'The body did not arrive in time.'));
      return await use(Buffer.concat(chunks.splice(0)));
    } finally {
      ended = true;
      chunks.length = 0;
      this.bytesInFlight -= heldBytes;
    }
  }
}
