import type { ProcessUse } from '../machine/processes.ts';
import type { Scenario } from '../scenarios.ts';
import type { SenderProcess } from './sender-process.ts';

/** What the benchmark needs of a webhook sender. */
export interface Sender {
  name: string;
  isGodwit: boolean;
  /** Starts it afresh, or opens new tenants in a peer, so that no measurement inherits another's work. */
  start(scenario: Scenario, signal: AbortSignal, authorityFile?: string): Promise<RunningSender>;
}

export interface RunningSender extends AsyncDisposable {
  port: number;
  /** Absent for a peer, which someone else runs. */
  process?: SenderProcess;
  /** Its processes, with its servers'. None for a peer. */
  tree(): ProcessUse[];
  /** Makes the organization too, if need be. */
  addEndpoint(organization: number, url: string): Promise<{ id: string; secret: string }>;
  /** The whole HTTP request that publishes these events. */
  publishRequest(events: BenchEvent[], dedupedBy?: Scenario['dedupedBy']): string;
  /** Only Godwit has the rest. */
  openStream?: (onAnswer: () => void, fail: (error: unknown) => void) => Connection;
  openInbox?: RunningSender['openStream'];
  /** The ids of the events that the log shows as delivered to an endpoint. */
  loggedEventIds?: (endpointId: string) => Promise<Set<string>>;
}

export interface BenchEvent {
  organization: number;
  data: string;
}

/** One publisher's way to the sender. */
export interface Connection {
  send(events: BenchEvent[]): void;
  close(): void;
}
