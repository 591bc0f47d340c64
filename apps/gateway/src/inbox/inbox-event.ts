import { crc32 } from 'node:zlib';
import { positionId } from '@godwit/contracts';
import type { RawRecord } from '@godwit/kafka';
import { ApiError } from '../api/api-error.ts';
import { LATEST_TIME_MS } from '../api/time.ts';
import { readEvent, type NewEvent } from '../publishing/event-reader.ts';
import { MAX_EVENT_BYTES } from '../publishing/event.operations.ts';

/** The event in a record of the inbox, the same at every reading, or why there is none. It never throws. */
export function inboxEvent({ offset, timestamp, value, fault }: RawRecord, partition: number): NewEvent | ApiError {
  if (fault) return new ApiError('InvalidRequest', fault);
  if (!value) return new ApiError('InvalidRequest', 'The record has no value.');
  if (value.length > MAX_EVENT_BYTES) {
    return new ApiError(
      'PayloadTooLarge',
      `An event may be at most ${MAX_EVENT_BYTES} bytes; this has ${value.length}.`,
    );
  }
  try {
    const event = readEvent(value);
    // A producer may write any number, and -1 stands for none.
    const recordedAt = timestamp >= 0 && timestamp <= LATEST_TIME_MS ? timestamp : undefined;
    event.occurredAt ??= recordedAt;
    // Positions come again in a topic that is made anew, and a producer may give every record the same time.
    event.chosenId ??= positionId(recordedAt ?? 0, partition, offset, crc32(value));
    return event;
  } catch (error) {
    return ApiError.from(error);
  }
}
