import { gauge, sleep } from '@godwit/runtime';
import { Injectable } from '@nestjs/common';
import { Courier } from '../courier.ts';
import type { Delivery } from '../delivery.ts';
import { EndpointDirectory, type Endpoint } from '../endpoint-directory.ts';
import { Outcomes } from '../outcomes.ts';
import { Budget } from './budget.ts';
import { Lane, placesFor } from './lane.ts';

const SWEEP_MS = 250;
const FORGET_IDLE_MS = 30_000;

/** Gives each endpoint a lane of its own, so that none waits for another. What a lane cannot hold is deferred. */
@Injectable()
export class Lanes {
  private readonly lanes = new Map<string, Lane>();
  private readonly gated = new Set<Lane>();
  private readonly sweeper = setInterval(() => this.sweep(), SWEEP_MS);
  private readonly budget = new Budget();
  private maySend = () => true;

  constructor(
    private readonly directory: EndpointDirectory,
    private readonly courier: Courier,
    private readonly outcomes: Outcomes,
  ) {
    gauge('godwit_lanes', 'Endpoints that had work lately', () => this.lanes.size);
    gauge('godwit_requests_in_flight', 'Requests to endpoints that are under way', () => this.budget.inFlight);
    gauge('godwit_lane_waiting_deliveries', 'Deliveries that wait in memory for their turn', () =>
      [...this.lanes.values()].reduce((sum, { waiting }) => sum + waiting, 0),
    );
  }

  sendWhile(condition: () => boolean): void {
    this.maySend = condition;
  }

  offer(delivery: Delivery): void {
    const lane = this.laneOf(delivery.endpointId);
    if (!lane.canHold(delivery, this.budget.byteShare)) {
      this.decline(delivery);
      return;
    }
    lane.add(delivery);
    this.budget.count(lane, delivery.body.length);
    this.advance(lane);
  }

  /** Finishes work without a request. It waits in the scheduler, unless its endpoint is paused or gone. */
  decline(delivery: Delivery): void {
    const endpoint = this.directory.get(delivery.endpointId);
    if (!endpoint) this.outcomes.cancel(delivery);
    else if (endpoint.paused) this.outcomes.miss(delivery);
    else this.outcomes.defer(delivery, this.windowOf(this.laneOf(delivery.endpointId), endpoint, delivery));
  }

  /** Begins nothing more, and waits for the requests under way. */
  async drain(): Promise<void> {
    this.maySend = () => false;
    clearInterval(this.sweeper);
    while (this.budget.inFlight > 0) await sleep(10);
  }

  private laneOf(endpointId: string): Lane {
    let lane = this.lanes.get(endpointId);
    if (!lane) this.lanes.set(endpointId, (lane = new Lane(endpointId)));
    return lane;
  }

  private advance(lane: Lane): void {
    while (lane.waiting > 0 && this.maySend()) {
      const endpoint = this.directory.get(lane.endpointId);
      if (!endpoint || endpoint.paused) {
        this.putAside(lane, lane.take() as Delivery);
        continue;
      }
      const now = Date.now();
      if (!lane.hasFreePlace || !this.budget.hasRequestFor(lane, now)) return;
      const waitMs = lane.gate.waitMs(now);
      if (waitMs > 0) {
        this.advanceAfter(lane, waitMs);
        return;
      }
      const delivery = lane.take() as Delivery;
      if (delivery.source.progress.owned && now <= (delivery.startBy ?? now)) this.send(lane, delivery, endpoint, now);
      else this.putAside(lane, delivery);
    }
  }

  private windowOf(lane: Lane, { rateLimit }: Endpoint, { body }: Delivery): number {
    return Math.min(lane.window(rateLimit), placesFor(body, this.budget.byteShare));
  }

  private advanceAfter(lane: Lane, waitMs: number): void {
    if (this.gated.has(lane)) return;
    this.gated.add(lane);
    setTimeout(() => {
      this.gated.delete(lane);
      this.advance(lane);
    }, Math.ceil(waitMs)).unref();
  }

  private send(lane: Lane, delivery: Delivery, endpoint: Endpoint, startedAt: number): void {
    lane.begin(endpoint.rateLimit, startedAt);
    this.budget.inFlight++;
    void this.courier.call(delivery, endpoint, startedAt).then((result) => {
      lane.end(delivery, result, startedAt, Date.now());
      this.budget.inFlight--;
      this.budget.count(lane, -delivery.body.length);
      this.courier.record(delivery, endpoint, startedAt, result, this.windowOf(lane, endpoint, delivery));
      this.advance(lane);
    });
  }

  private putAside(lane: Lane, delivery: Delivery): void {
    lane.drop(delivery);
    this.budget.count(lane, -delivery.body.length);
    // The work of a lost partition gets no outcome: its new owner reads it again.
    if (delivery.source.progress.owned) this.decline(delivery);
  }

  private sweep(): void {
    if (!this.maySend()) return;
    const now = Date.now();
    for (const lane of this.lanes.values()) {
      if (lane.waiting > 0) {
        this.advance(lane);
        for (const delivery of lane.takeOverdue(now)) this.putAside(lane, delivery);
      } else if (lane.inFlight === 0 && now - lane.usedAt > FORGET_IDLE_MS) {
        this.lanes.delete(lane.endpointId);
      }
    }
  }
}
