import type { SenderProcess } from './sender-process.ts';

/** What the benchmark needs of a webhook sender. Each measurement starts it afresh, so none inherits another's work. */
export interface Sender {
  name: string;
  takesBatches: boolean;
  start(signal: AbortSignal): Promise<RunningSender>;
}

export interface RunningSender extends AsyncDisposable {
  port: number;
  process: SenderProcess;
  /** Absent when the sender is not Godwit. */
  adminKey?: string;
  /** Makes the organization too, if need be. */
  addEndpoint(organization: number, url: string): Promise<{ id: string; secret: string }>;
  /** The whole HTTP request that publishes these events. */
  publishRequest(events: BenchEvent[]): string;
  /** Both are absent when the sender takes no batches. */
  openStream?: (onAnswer: () => void, fail: (error: unknown) => void) => Connection;
  openInbox?: RunningSender['openStream'];
  /** The ids of the events that the log shows as delivered to an endpoint. Absent when the sender keeps no log. */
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
