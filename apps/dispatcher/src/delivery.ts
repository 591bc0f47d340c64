import type { OpenRecord } from './partitions/progress.ts';

/** One event on its way to one endpoint, for one attempt. */
export interface Delivery {
  organizationId: string;
  endpointId: string;
  eventId: string;
  eventType: string;
  attemptNumber: number;
  replayId: string | undefined;
  body: Buffer;
  /** Set for work that the scheduler released. */
  startBy: number | undefined;
  readAt: number;
  /** The record that holds this work, and the place of its fact in that record. */
  source: OpenRecord;
  sourceIndex: number;
}
