import type { SendResult } from '@godwit/egress';
import type { Delivery } from '../delivery.ts';
import { ConcurrencyLimit } from './concurrency-limit.ts';
import { RateGate } from './rate-gate.ts';

const MAX_FRESH = 2048;
const MAX_BYTES = 32 * 1024 * 1024;
export const MAX_WINDOW = 2000;
/** Longer waits belong in the scheduler, since unfinished work pins the committed offset. */
const HOLD_MS = 1000;
const REST_AFTER_OWN_FAULT_MS = 1000;
const OVERLOAD_STATUSES = new Set<number | null>([429, 502, 503, 504]);

/** What one endpoint has waiting and under way, and when it may have more. It does no I/O and has no clock. */
export class Lane {
  inFlight = 0;
  /** Of the bodies that wait or are under way. */
  bytes = 0;
  usedAt = 0;
  answeredAt = -Infinity;
  readonly gate = new RateGate();

  private readonly fresh: Delivery[] = [];
  private readonly released: Delivery[] = [];
  private releasedsTurn = false;
  private readonly limit = new ConcurrencyLimit();
  private second = 0;
  private answersThisSecond = 0;
  private answersLastSecond = 0;

  constructor(readonly endpointId: string) {}

  get waiting(): number {
    return this.fresh.length + this.released.length;
  }

  get hasFreePlace(): boolean {
    return this.inFlight < this.limit.value;
  }

  /**
   * Released work is refused only beyond the window that the refusal reports. The scheduler then holds it back,
   * and it does not circle between the two.
   */
  canHold({ startBy, body }: Delivery, byteShare: number): boolean {
    if (startBy !== undefined) return this.released.length < placesFor(body, byteShare);
    return this.fresh.length < MAX_FRESH && this.bytes < Math.min(byteShare, MAX_BYTES);
  }

  add(delivery: Delivery): void {
    (delivery.startBy === undefined ? this.fresh : this.released).push(delivery);
    this.bytes += delivery.body.length;
    this.usedAt = delivery.readAt;
  }

  /** Fresh and released work take turns, so that neither starves the other. `drop` or `begin` must follow. */
  take(): Delivery | undefined {
    this.releasedsTurn = !this.releasedsTurn;
    return (this.releasedsTurn ? this.released.shift() : undefined) ?? this.fresh.shift() ?? this.released.shift();
  }

  /** Takes out what has waited too long. `drop` must follow for each. */
  takeOverdue(now: number): Delivery[] {
    const firstYoung = this.fresh.findIndex(({ readAt }) => now - readAt < HOLD_MS);
    const firstValid = this.released.findIndex(({ startBy = 0 }) => startBy >= now);
    return [
      ...this.fresh.splice(0, firstYoung < 0 ? Infinity : firstYoung),
      ...this.released.splice(0, firstValid < 0 ? Infinity : firstValid),
    ];
  }

  drop({ body }: Delivery): void {
    this.bytes -= body.length;
  }

  begin(rateLimit: number | null, now: number): void {
    this.inFlight++;
    this.gate.pass(rateLimit, now);
  }

  end(delivery: Delivery, result: SendResult, startedAt: number, now: number): void {
    if (result.kind === 'unsent') {
      this.gate.closeUntil(now + REST_AFTER_OWN_FAULT_MS);
    } else if (result.kind === 'succeeded') {
      this.answeredAt = now;
      if (this.waiting > 0 && !this.hasFreePlace) this.limit.grow();
    } else if (result.failure === 'timeout' || OVERLOAD_STATUSES.has(result.statusCode)) {
      this.limit.shrink(startedAt, now);
    }
    this.inFlight--;
    this.drop(delivery);
    this.usedAt = now;
    this.countAnswer(Math.floor(now / 1000));
  }

  /** How much released work keeps this lane busy until the scheduler has heard back: about a second's worth. */
  window(rateLimit: number | null): number {
    const usable = Math.max(2 * this.limit.value, this.answersThisSecond, this.answersLastSecond);
    return Math.min(usable, 2 * (rateLimit ?? Infinity), MAX_WINDOW);
  }

  private countAnswer(second: number): void {
    if (second !== this.second) {
      this.answersLastSecond = second === this.second + 1 ? this.answersThisSecond : 0;
      this.answersThisSecond = 0;
      this.second = second;
    }
    this.answersThisSecond++;
  }
}

/** How many such bodies fit a share of memory: at least one, so that every lane moves. */
export function placesFor(body: Buffer, byteShare: number): number {
  return Math.max(Math.floor(byteShare / body.length), 1);
}
