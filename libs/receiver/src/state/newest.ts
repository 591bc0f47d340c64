import { parseInstant } from './instant.ts';

/** What puts events in order. A `WebhookEvent` is one. */
export interface Stamp {
  id: string;
  timestamp: string;
}

/** A value, and the event that it came from. Plain JSON if the value is, so it can be stored as it is. */
export interface Stamped<Value> extends Stamp {
  value: Value;
}

/** Rule K4: `value` if `event` is newer than the one that `stored` came from, and otherwise `stored`. */
export function newest<Value>(stored: Stamped<Value> | null | undefined, event: Stamp, value: Value): Stamped<Value> {
  return isNewer(event, stored) || !stored ? { id: event.id, timestamp: event.timestamp, value } : stored;
}

/** The later instant wins, and then the greater id. Throws on a timestamp that names no instant. */
export function isNewer(event: Stamp, stored: Stamp | null | undefined): boolean {
  // Read even when there is nothing to compare with: once stored, a bad time would fail every later event.
  const time = parseInstant(event.timestamp);
  if (!stored) return true;
  const storedTime = parseInstant(stored.timestamp);
  if (time.minuteMs !== storedTime.minuteMs) return time.minuteMs > storedTime.minuteMs;
  if (time.seconds !== storedTime.seconds) return time.seconds > storedTime.seconds;
  return event.id > stored.id;
}
