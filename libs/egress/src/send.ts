import type { FailureKind } from '@godwit/contracts';
import type { SigningKey } from './signing.ts';
import type { Target } from './target.ts';

export interface SendRequest {
  target: Target;
  /** The `webhook-id`. */
  id: string;
  body: Buffer;
  /** Each key adds one signature. */
  keys: readonly SigningKey[];
  /** More headers: name, value, name, value. */
  headers?: readonly string[];
  /** Sees each header that is sent. */
  onHeader?: (name: string, value: string) => void;
  /** One deadline for the name, the connection, TLS and the answer. */
  timeoutMs: number;
}

/** `response` is the first 1,024 bytes of the answer's body, read as UTF-8. It may hold any character, NUL too. */
export type SendResult =
  | { kind: 'succeeded'; statusCode: number; response: string | undefined; durationMs: number }
  | {
      kind: 'failed';
      failure: FailureKind;
      /** For the customer: holds no address, no secret and no text of the receiver's. */
      reason: string;
      statusCode: number | null;
      response: string | undefined;
      retryAfter: string | undefined;
      durationMs: number;
    }
  /** D12: a fault of ours, which is not an attempt. */
  | { kind: 'unsent'; reason: string };
