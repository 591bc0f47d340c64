import type { Health, Notice } from '@godwit/contracts';

/** One HTTP request, as its receiver saw it. */
export interface Request {
  kind: 'request';
  eventId: string;
  /** Absent for an automatic attempt. */
  replayId: string | undefined;
  startedAt: number;
  /** When it ended. */
  at: number;
  /** Null for a timeout. */
  statusCode: number | null;
}

export type Happening =
  | Request
  | { kind: 'accepted' | 'missed'; eventId: string; at: number }
  | { kind: 'url_changed' | 'resumed' | 'paused_by_owner' | 'paused_by_godwit' | 'test_succeeded'; at: number }
  | { kind: 'replay_accepted' | 'replay_refused'; at: number };

/** What could be seen of a run from outside. The invariants know nothing else. */
export interface Trace {
  /** In order of time. */
  happenings: Happening[];
  emails: Notice[];
  /** Deliveries that the scheduler still holds at the end. */
  waiting: number;
  health: Health;
  /** What rebuilds give, from several checkpoints. */
  rebuilt: Health[];
}
