import type { Scenario } from '../scenarios.ts';
import type { BenchEvent } from '../senders/sender.ts';
import { Payloads } from './payloads.ts';

/** Publishers wait while this much is owed, so a sender gains nothing by accepting more than it delivers. */
export const MOST_OWED = 10_000;
const MOST_OWED_BYTES = 256 * 1024 * 1024;
/** An event that is refused at first is owed until its retry, some seconds later. */
const MOST_OWED_WITH_RETRIES = 50_000;

export interface Endpoint {
  readonly organization: number;
  /** While this is set, nothing is owed to it. */
  trouble?: 'hang' | 'fail';
  /** The `webhook-id` of each of its organization's events that has arrived, or nothing of it in a long run. */
  readonly webhookIds: string[];
}

export type Load = Pick<Scenario, 'organizations' | 'endpointsEach' | 'dataBytes' | 'refusesFirst'> & {
  /** The number of the first of its organizations. */
  firstOrganization?: number;
};

/** Knows what was published and what arrived. Events are numbered from 0, and go to the organizations in turn. */
export class Tally {
  readonly endpoints: Endpoint[];
  readonly payloads: Payloads;
  published = 0;
  delivered = 0;
  repeats = 0;
  /** Deliveries of published events that have yet to reach an endpoint that answers. */
  owed = 0;
  mostOwed: number;
  lastArrivalMs = 0;
  /** Millions of ids would slow the generator down as they gather. */
  keepsIds = true;
  readonly latenciesMs: number[] = [];
  private readonly publishedAtMs = new Map<number, number>();
  private readonly answeringEndpoints: number[];
  private room?: PromiseWithResolvers<void>;

  constructor(private readonly load: Load) {
    const { organizations, endpointsEach, dataBytes, refusesFirst } = load;
    this.payloads = new Payloads(dataBytes);
    this.mostOwed = refusesFirst ? MOST_OWED_WITH_RETRIES : Math.min(MOST_OWED, MOST_OWED_BYTES / dataBytes);
    this.answeringEndpoints = Array<number>(organizations).fill(endpointsEach);
    this.endpoints = Array.from({ length: organizations * endpointsEach }, (_, index) => ({
      organization: this.organizationOf(index),
      webhookIds: [],
    }));
  }

  /** Numbers a new event. Given the time, its deliveries' latencies are kept. */
  publish(nowMs?: number): BenchEvent {
    const number = this.published++;
    this.owed += this.answeringEndpoints[number % this.load.organizations] ?? 0;
    if (nowMs !== undefined) this.publishedAtMs.set(number, nowMs);
    return { organization: this.organizationOf(number), data: this.payloads.dataOf(number) };
  }

  arrive(endpoint: Endpoint, eventNumber: number, webhookId: string, nowMs: number): void {
    if (eventNumber >= this.published || this.organizationOf(eventNumber) !== endpoint.organization) {
      throw new Error(`Event ${webhookId} reached an endpoint that it was not published for.`);
    }
    if (endpoint.trouble) return;
    const place = Math.floor(eventNumber / this.load.organizations);
    if (endpoint.webhookIds[place] !== undefined) {
      this.repeats++;
      return;
    }
    endpoint.webhookIds[place] = this.keepsIds ? webhookId : '';
    this.delivered++;
    this.lastArrivalMs = nowMs;
    const publishedAtMs = this.publishedAtMs.get(eventNumber);
    if (publishedAtMs !== undefined) this.latenciesMs.push(nowMs - publishedAtMs);
    if (--this.owed < this.mostOwed) {
      this.room?.resolve();
      this.room = undefined;
    }
  }

  /** Call it while nothing is owed. From then on, this many endpoints are owed nothing. */
  spoil(count: number, trouble: Endpoint['trouble']): void {
    for (const [index, endpoint] of this.endpoints.slice(0, count).entries()) {
      endpoint.trouble = trouble;
      (this.answeringEndpoints[index % this.load.organizations] as number)--;
    }
  }

  /** Something to wait for, when too much is owed to publish more. */
  holdBack(): Promise<void> | undefined {
    return this.owed < this.mostOwed ? undefined : (this.room ??= Promise.withResolvers()).promise;
  }

  private organizationOf(turn: number): number {
    return (this.load.firstOrganization ?? 0) + (turn % this.load.organizations);
  }
}
