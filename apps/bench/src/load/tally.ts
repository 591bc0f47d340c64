import type { Scenario } from '../scenarios.ts';

/** Publishers wait while this many deliveries are owed, so a sender gains nothing by accepting more than it delivers. */
export const MOST_OWED = 20_000;

export interface Endpoint {
  readonly organization: number;
  hanging: boolean;
  /** The `webhook-id` of each of its organization's events that has arrived. */
  readonly webhookIds: string[];
}

/** Knows what was published and what arrived. Events are numbered from 0, and go to the organizations in turn. */
export class Tally {
  readonly endpoints: Endpoint[];
  published = 0;
  delivered = 0;
  repeats = 0;
  /** Deliveries of published events that have yet to reach an endpoint that answers. */
  owed = 0;
  readonly latenciesMs: number[] = [];
  private readonly publishedAtMs = new Map<number, number>();
  private readonly answeringEndpoints: number[];
  private room?: PromiseWithResolvers<void>;

  constructor(private readonly scenario: Pick<Scenario, 'organizations' | 'endpointsEach'>) {
    const { organizations, endpointsEach } = scenario;
    this.answeringEndpoints = Array<number>(organizations).fill(endpointsEach);
    this.endpoints = Array.from({ length: organizations * endpointsEach }, (_, index) => ({
      organization: index % organizations,
      hanging: false,
      webhookIds: [],
    }));
  }

  /** Numbers a new event. Given the time, its deliveries' latencies are kept. */
  publish(nowMs?: number): { eventNumber: number; organization: number } {
    const eventNumber = this.published++;
    const organization = eventNumber % this.scenario.organizations;
    this.owed += this.answeringEndpoints[organization] ?? 0;
    if (nowMs !== undefined) this.publishedAtMs.set(eventNumber, nowMs);
    return { eventNumber, organization };
  }

  arrive(endpoint: Endpoint, eventNumber: number, webhookId: string, nowMs: number): void {
    const { organizations } = this.scenario;
    if (eventNumber >= this.published || eventNumber % organizations !== endpoint.organization) {
      throw new Error(`Event ${webhookId} reached an endpoint that it was not published for.`);
    }
    if (endpoint.hanging) return;
    const place = Math.floor(eventNumber / organizations);
    if (endpoint.webhookIds[place] !== undefined) {
      this.repeats++;
      return;
    }
    endpoint.webhookIds[place] = webhookId;
    this.delivered++;
    const publishedAtMs = this.publishedAtMs.get(eventNumber);
    if (publishedAtMs !== undefined) this.latenciesMs.push(nowMs - publishedAtMs);
    if (--this.owed < MOST_OWED) {
      this.room?.resolve();
      this.room = undefined;
    }
  }

  /** Call it while nothing is owed. From then on, this many endpoints are owed nothing. */
  hang(count: number): void {
    for (const endpoint of this.endpoints.slice(0, count)) {
      endpoint.hanging = true;
      this.answeringEndpoints[endpoint.organization] = (this.answeringEndpoints[endpoint.organization] ?? 0) - 1;
    }
  }

  /** Something to wait for, when too much is owed to publish more. */
  holdBack(): Promise<void> | undefined {
    return this.owed < MOST_OWED ? undefined : (this.room ??= Promise.withResolvers()).promise;
  }
}
