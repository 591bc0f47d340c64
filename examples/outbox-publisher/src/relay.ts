import type pg from 'pg';
import { inTransaction } from './transaction.ts';

export interface Godwit {
  url: string;
  apiKey: string;
}

interface Row {
  position: string;
  event: string;
}

const BATCH_SIZE = 100;
const TIMEOUT_MS = 15_000;
/** These blame what was sent, so sending it again would not help. */
const REFUSALS = [409, 413, 422];

/**
 * Publishes the oldest events of the outbox, and answers how many it dealt with. Several relays may run at once.
 * It keeps no cursor, which would pass over a transaction that commits late.
 */
export function relayOnce(pool: pg.Pool, godwit: Godwit): Promise<number> {
  return inTransaction(pool, async (transaction) => {
    const { rows } = await transaction.query<Row>(
      'SELECT position, event FROM outbox WHERE refusal IS NULL ORDER BY position LIMIT $1 FOR UPDATE SKIP LOCKED',
      [BATCH_SIZE],
    );
    if (rows.length > 0) await publish(transaction, godwit, rows);
    return rows.length;
  });
}

async function publish(transaction: pg.ClientBase, godwit: Godwit, rows: Row[]): Promise<void> {
  const response = await fetch(`${godwit.url.replace(/\/$/, '')}/v1/events/batch`, {
    method: 'POST',
    headers: { authorization: `Bearer ${godwit.apiKey}`, 'content-type': 'application/json' },
    body: `{"events":[${rows.map(({ event }) => event).join(',')}]}`,
    signal: AbortSignal.timeout(TIMEOUT_MS),
  });
  const answer = `Godwit answered ${response.status}: ${await response.text()}`;
  const positions = rows.map(({ position }) => position);

  if (response.status === 202) {
    // A crash before this commits sends them again, with the same ids, and Godwit delivers nothing new.
    await transaction.query('DELETE FROM outbox WHERE position = ANY ($1)', [positions]);
  } else if (!REFUSALS.includes(response.status)) {
    throw new Error(answer);
  } else if (rows.length > 1) {
    // One bad event refuses its whole batch. Halving finds it, and lets the others through.
    const half = Math.ceil(rows.length / 2);
    await publish(transaction, godwit, rows.slice(0, half));
    await publish(transaction, godwit, rows.slice(half));
  } else {
    console.error(`Outbox row ${positions.join()} is kept, with its refusal. ${answer}`);
    await transaction.query('UPDATE outbox SET refusal = $2 WHERE position = ANY ($1)', [positions, answer]);
  }
}
