/** What a receiver saw. */
export interface Request {
  serial: string;
  at: number;
  /** Null if it was left hanging. */
  status: number | null;
  answeredAt?: number;
}

/** What the attempt log says. */
export interface Row {
  event_id: string;
  attempt_number: number;
  status: 'delivered' | 'failed';
  /** The serial of the request that it stands for. */
  response_body?: string;
  failure_reason?: string;
  attempted_at: string;
}

export interface Period {
  from: number;
  to: number;
}

export interface Verdict {
  /** No request was answered with a 2xx. */
  lost: boolean;
  /** The log shows no success. */
  unlogged: boolean;
  /** A request has two rows, or a row stands for no request. */
  miscounted: boolean;
  /** An attempt is logged as unanswered although the receiver answered in time, or an attempt's number was skipped. */
  attemptUsedUp: boolean;
  /** Two retries had one number, or a retry followed a success. */
  forked: boolean;
  /** Requests beyond one chain of attempts that ends at its first success. */
  repeats: number;
  /** The handover that one of its requests was in flight at, and that may explain its repeats. */
  handover: Period | undefined;
}

/** How long after its arrival a request may still lack a stored outcome, on a machine that is very busy. */
const IN_FLIGHT_MS = 2000;

/** Compares what the receiver and the log hold of one accepted delivery. `hangMs` is how long a hanging request lasts. */
export function audit(requests: Request[], rows: Row[], handovers: Period[], hangMs: number): Verdict {
  const numbers = new Set(rows.map((row) => row.attempt_number));
  const retries = rows.filter((row) => row.attempt_number > 1);
  const serials = rows.flatMap((row) => row.response_body ?? []);
  const successes = rows.filter(({ status }) => status === 'delivered').map((row) => row.attempt_number);
  const lastNumber = Math.max(0, ...numbers);
  const chainLength = Math.min(lastNumber, ...successes);
  const inFlightAt = ({ from, to }: Period) =>
    requests.slice(0, -1).some(({ at, status }) => at <= to && at + IN_FLIGHT_MS + (status ? 0 : hangMs) >= from);
  // On an overloaded machine the receiver itself can be late.
  const metSilence = ({ attempted_at }: Row) =>
    requests.some(
      ({ serial, answeredAt = Infinity }) =>
        !serials.includes(serial) && answeredAt > Date.parse(attempted_at) + 0.8 * hangMs,
    );
  return {
    lost: !requests.some(({ status }) => status === 200),
    unlogged: successes.length === 0,
    miscounted: requests.filter(({ serial }) => serials.includes(serial)).length < serials.length,
    attemptUsedUp: !rows.every((row) => row.response_body ?? metSilence(row)) || numbers.size < lastNumber,
    forked: new Set(retries.map((row) => row.attempt_number)).size < retries.length || chainLength < lastNumber,
    repeats: Math.max(requests.length - Math.max(chainLength, 1), 0),
    handover: handovers.find(inFlightAt),
  };
}
