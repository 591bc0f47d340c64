import { Allowance } from './allowance.ts';
import { ApiError } from './api-error.ts';
import type { Operation } from './operation.ts';

const MIB = 1024 * 1024;

/** The room that one request's body has. */
export interface Reservation {
  /** Makes it `bytes` in all, or answers the refusal. */
  growTo(bytes: number): ApiError | undefined;
  release(): void;
}

/** Bounds the bytes of the requests that one interface has under way. */
export class BodyRoom {
  // Batches leave room for single events, and no customer can take the room of either, or of another customer.
  private readonly events = new Allowance(80 * MIB, 64 * MIB);
  private readonly others = new Allowance(32 * MIB, 4 * MIB);

  reserve(operation: Operation | undefined, organizationId: string | null | undefined): Reservation {
    const [allowance, holder] = operation?.publishes
      ? [this.events, operation.name]
      : [this.others, organizationId ?? ''];
    let reserved = 0;
    return {
      growTo(bytes) {
        if (bytes <= reserved) return undefined;
        if (!allowance.take(holder, bytes - reserved))
          return new ApiError('ServiceUnavailable', 'Too many uploads are under way at the moment. Try again shortly.');
        reserved = bytes;
        return undefined;
      },
      release() {
        allowance.giveBack(holder, reserved);
        reserved = 0;
      },
    };
  }
}

/** Refuses a body in so many tiny pieces that they would take far more memory than their bytes. */
export function checkPieces(pieces: number, bytes: number): ApiError | undefined {
  return pieces > 1024 + bytes / 64 ? tooSlow() : undefined;
}

export function tooSlow(): ApiError {
  return new ApiError('InvalidRequest', 'The body arrived too slowly, or in too many small pieces.');
}
