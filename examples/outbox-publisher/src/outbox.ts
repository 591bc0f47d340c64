import { randomUUID } from 'node:crypto';
import type pg from 'pg';

export const OUTBOX_TABLE = `
  CREATE TABLE IF NOT EXISTS outbox (
    position bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    event text NOT NULL,
    refusal text
  )`;

let recorded = 0;

export interface NewEvent {
  organization_id: string;
  type: string;
  data: unknown;
}

/**
 * Call it in the transaction of the change that the event tells of: then both happen, or neither. The id and the time
 * are fixed here, so Godwit knows the event again however often it is relayed.
 */
export async function recordEvent(transaction: pg.ClientBase, event: NewEvent): Promise<void> {
  // Receivers order events of the same millisecond by id, so ids ascend.
  const id = `${String(++recorded).padStart(12, '0')}-${randomUUID()}`;
  const complete = { id, timestamp: new Date().toISOString(), ...event };
  await transaction.query('INSERT INTO outbox (event) VALUES ($1)', [JSON.stringify(complete)]);
}
