import type pg from 'pg';
import { recordEvent } from './outbox.ts';
import { inTransaction } from './transaction.ts';

export const ORDERS_TABLE = 'CREATE TABLE IF NOT EXISTS paid_orders (id text PRIMARY KEY, amount numeric NOT NULL)';

/** An order that is paid already fails, and its event is rolled back with it. */
export function payOrder(pool: pg.Pool, organizationId: string, orderId: string, amount: string): Promise<void> {
  return inTransaction(pool, async (transaction) => {
    const data = { order_id: orderId, amount };
    await recordEvent(transaction, { organization_id: organizationId, type: 'order.paid', data });
    await transaction.query('INSERT INTO paid_orders (id, amount) VALUES ($1, $2)', [orderId, amount]);
  });
}
