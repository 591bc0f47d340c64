import {
  mergeCost,
  newest,
  totalCost,
  type MergedCost,
  type Stamped,
  type Transaction,
  type WebhookEvent,
} from '@godwit/receiver';

export const MESSAGES_TABLE = `
  CREATE TABLE IF NOT EXISTS messages (
    id text PRIMARY KEY,
    event_count integer NOT NULL,
    status jsonb,
    cost jsonb,
    total numeric,
    currency text
  )`;

interface Stored {
  status: Stamped<string> | null;
  cost: MergedCost | null;
}

/** Applies an `email.*` or `sms.*` event to its message. The result does not depend on the order of the events. */
export async function trackMessage(event: WebhookEvent, transaction: Transaction): Promise<void> {
  const [channel, statusName] = event.type.split('.');
  if ((channel !== 'email' && channel !== 'sms') || !statusName) return;
  const data = event.data as Record<string, unknown> | null | undefined;
  const id = data?.[`${channel}_id`];
  if (typeof id !== 'string') throw new Error(`The event has no data.${channel}_id.`);

  // This locks the row, so that two events of one message take turns and neither overwrites the other's change.
  // Counting is safe: the transaction commits once for each event, however often it arrives.
  const { rows } = await transaction.query<Stored>(
    `INSERT INTO messages (id, event_count) VALUES ($1, 1)
     ON CONFLICT (id) DO UPDATE SET event_count = messages.event_count + 1 RETURNING status, cost`,
    [id],
  );
  const status = newest(rows[0]?.status, event, statusName);
  const cost = mergeCost(rows[0]?.cost, event, data?.cost);
  const total = totalCost(cost);
  await transaction.query('UPDATE messages SET status = $2, cost = $3, total = $4, currency = $5 WHERE id = $1', [
    id,
    status,
    cost,
    total?.amount,
    total?.currency_code,
  ]);
}
