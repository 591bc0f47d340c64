import { sleep } from '@godwit/runtime';
import { eventually, startReceiver, type ApiClient, type OrganizationClient, type Receiver } from '@godwit/testing';
import type { Period, Request } from './audit.ts';
import type { Chance } from './chance.ts';
import type { Install } from './install.ts';

export const EVENTS_PER_SECOND = 100;
/** Their ids put two in each of the four partitions. */
const ORGANIZATIONS = 8;
const FAILING_SHARE = 0.1;
const OWN_ID_SHARE = 0.1;
const SLOWEST_ANSWER_MS = 40;
const MOST_UNANSWERED = 1000;
/** After a stall of the suite itself, making up for more would be a burst. */
const MOST_BEHIND_MS = 100;
const FLOW_PATIENCE_MS = 90_000;

export interface Publication {
  organization: OrganizationClient;
  at: number;
  ownId: boolean;
  /** Null when the connection failed, and absent while the call is under way. */
  status?: number | null;
  /** From the 202. */
  id?: string;
}

export interface Endpoint {
  id: string;
  organization: OrganizationClient;
  hangs: boolean;
  /** By `webhook-id`. */
  requests: Map<string, Request[]>;
}

/** Steady publishing, the receivers, and their own record of every call and every request. */
export class Traffic {
  readonly publications: Publication[] = [];
  readonly endpoints: Endpoint[] = [];
  /** When requests in flight could be cut off from their outcomes. */
  readonly handovers: Period[] = [];
  private readonly unanswered = new Set<Promise<unknown>>();
  private publishing: Promise<void> | undefined;
  private stopped = false;
  private serial = 0;

  private constructor(
    private readonly chance: Chance,
    readonly receiver: Receiver,
  ) {}

  static async start(install: Install, chance: Chance, cleanUp: AsyncDisposableStack): Promise<Traffic> {
    const traffic = new Traffic(
      chance,
      cleanUp.adopt(await startReceiver(), (receiver) => receiver.close()),
    );
    const organizations = [];
    for (let index = 0; index < ORGANIZATIONS; index++) {
      const organization = await install.api.newOrganization({}, `steady-${index}`);
      organizations.push(organization);
      await traffic.addEndpoint(organization, false);
      if (index === 0) await traffic.addEndpoint(organization, true);
    }
    const { key } = await install.api.must('POST', '/v1/publisher-keys');
    traffic.publishing = traffic.publishSteadily(install.client(key as string), organizations);
    cleanUp.defer(() => traffic.stop());
    await traffic.flowing();
    return traffic;
  }

  /** Ends the publishing, and lets the hanging receiver answer new requests. */
  async stop(): Promise<void> {
    this.stopped = true;
    await this.publishing;
  }

  /** Waits until each organization has received an event that was published after this call. Answers the wait. */
  async flowing(): Promise<number> {
    const [startedAt, first] = [Date.now(), this.publications.length];
    await eventually(() => {
      const later = this.publications.slice(first);
      const stalled = this.endpoints.find(
        ({ hangs, requests }) => !hangs && !later.some(({ id = '' }) => requests.has(id)),
      );
      if (stalled) throw new Error(`${stalled.organization.id} got no new event for ${FLOW_PATIENCE_MS / 1000} s.`);
    }, FLOW_PATIENCE_MS);
    return Date.now() - startedAt;
  }

  /** Runs `work`, during which partitions may lose their owner or change it. */
  async handOver(work: () => Promise<unknown>): Promise<void> {
    const from = Date.now();
    await work();
    this.handovers.push({ from, to: Date.now() });
  }

  /** The calls that were made during `work`, once all are answered. */
  async during(work: () => Promise<unknown>): Promise<Publication[]> {
    const first = this.publications.length;
    await work();
    const made = this.publications.slice(first);
    await Promise.all(this.unanswered);
    return made;
  }

  /** Absent if the event has not reached a receiver that answers. */
  latencyMs({ id = '', at }: Publication): number | undefined {
    const first = this.endpoints.find(({ hangs, requests }) => !hangs && requests.has(id))?.requests.get(id)?.[0];
    return first && first.at - at;
  }

  private async addEndpoint(organization: OrganizationClient, hangs: boolean): Promise<void> {
    const path = `/${this.endpoints.length}`;
    const requests = new Map<string, Request[]>();
    this.receiver.answer(path, async ({ id, body, at }, response) => {
      const earlier = requests.get(id) ?? [];
      const { n } = (JSON.parse(body.toString()) as { data: { n: number } }).data;
      const fails = !hangs && this.chance('fails', n, earlier.length) < FAILING_SHARE;
      const request: Request = {
        serial: String(this.serial++),
        at,
        status: hangs && !this.stopped ? null : fails ? 500 : 200,
      };
      requests.set(id, [...earlier, request]);
      if (request.status === null) return;
      await sleep(SLOWEST_ANSWER_MS * this.chance('takes', n, earlier.length));
      // The log keeps the answer's body, which ties each row to one request.
      response.writeHead(request.status).end(request.serial);
      request.answeredAt = Date.now();
    });
    const { id } = await organization.addEndpoint(this.receiver.url(path));
    this.endpoints.push({ id, organization, hangs, requests });
  }

  /** By the clock, so that slow answers do not lighten the load. */
  private async publishSteadily(publisher: ApiClient, organizations: OrganizationClient[]): Promise<void> {
    let dueAt = Date.now();
    for (let n = 0; !this.stopped; n++) {
      if (this.unanswered.size < MOST_UNANSWERED) {
        const call = this.publish(publisher, organizations[n % ORGANIZATIONS] as OrganizationClient, n);
        this.unanswered.add(call);
        void call.then(() => this.unanswered.delete(call));
      }
      dueAt = Math.max(dueAt, Date.now() - MOST_BEHIND_MS) + 1000 / EVENTS_PER_SECOND;
      const waitMs = dueAt - Date.now();
      if (waitMs > 0) await sleep(waitMs);
    }
    await Promise.all(this.unanswered);
  }

  private async publish(publisher: ApiClient, organization: OrganizationClient, n: number): Promise<void> {
    const publication: Publication = { organization, at: Date.now(), ownId: this.chance('own id', n) < OWN_ID_SHARE };
    this.publications.push(publication);
    const event = organization.event({ id: publication.ownId ? `own-${n}` : undefined, data: { n } });
    const answer = await publisher.call('POST', '/v1/events', event).catch(() => undefined);
    publication.status = answer?.status ?? null;
    if (answer?.status === 202) publication.id = answer.body.id as string;
  }
}
