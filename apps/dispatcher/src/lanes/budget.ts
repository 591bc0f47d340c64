import type { Lane } from './lane.ts';

const SHARED_REQUESTS = 4096;
const SHARED_BYTES = 96 * 1024 * 1024;
/** Requests that hang may fill the shared part. This much is there for endpoints that answer. */
const MOST_REQUESTS = 3 * SHARED_REQUESTS;
const ANSWERING_MS = 1000;

/** Bounds the sockets and memory of all lanes together. Once a shared total is used up, each keeps an equal share. */
export class Budget {
  inFlight = 0;
  private bytes = 0;
  private busyLanes = 0;

  hasRequestFor(lane: Pick<Lane, 'inFlight' | 'answeredAt'>, now: number): boolean {
    if (this.inFlight < SHARED_REQUESTS || lane.inFlight < SHARED_REQUESTS / this.busyLanes) return true;
    return this.inFlight < MOST_REQUESTS && now - lane.answeredAt < ANSWERING_MS;
  }

  /** How many bytes one lane may hold. */
  get byteShare(): number {
    return this.bytes > SHARED_BYTES ? SHARED_BYTES / this.busyLanes : Infinity;
  }

  /** Call it after `lane` has gained `bytes`, or lost them if they are negative. */
  count(lane: Pick<Lane, 'bytes'>, bytes: number): void {
    this.bytes += bytes;
    if (lane.bytes === bytes) this.busyLanes++;
    else if (lane.bytes === 0) this.busyLanes--;
  }
}
