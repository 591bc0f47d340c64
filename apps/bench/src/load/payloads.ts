import { createHash } from 'node:crypto';

export const EVENT_TYPE = 'order.paid';

const DATA_START = '{"number":"';
const NUMBER_DIGITS = 10;
/** A prime, so that every organization gets every template. */
const TEMPLATE_COUNT = 61;

const templates = Array.from({ length: TEMPLATE_COUNT }, (_, seed) => `",${JSON.stringify(order(seed)).slice(1)}`);

/** An event's `data`: about 1 KiB of nested JSON that starts with its number. It is ASCII, so length counts bytes. */
export function dataOf(eventNumber: number): string {
  return (
    DATA_START + String(eventNumber).padStart(NUMBER_DIGITS, '0') + (templates[eventNumber % TEMPLATE_COUNT] ?? '')
  );
}

const DELIVERY_START = `{"type":"${EVENT_TYPE}","timestamp":"`;
const DATA_FIELD = '"data":';

/** The number of the event that a delivery's body carries, provided that its type and data are as published. */
export function eventNumberIn(body: Buffer): number | undefined {
  const text = body.toString('latin1');
  const dataAt = text.indexOf(DATA_FIELD) + DATA_FIELD.length;
  const numberAt = dataAt + DATA_START.length;
  const eventNumber = Number(text.slice(numberAt, numberAt + NUMBER_DIGITS));
  return text.startsWith(DELIVERY_START) && text.slice(dataAt) === `${dataOf(eventNumber)}}` ? eventNumber : undefined;
}

function order(seed: number): object {
  const word = (field: string, length: number): string =>
    createHash('sha256').update(`${seed}/${field}`).digest('hex').slice(0, length);
  const amount = (field: string): number => parseInt(word(field, 4), 16);
  const address = (kind: string): object => ({
    street: word(`${kind} street`, 24),
    city: word(`${kind} city`, 12),
    postcode: word(`${kind} postcode`, 6),
    country: 'NL',
  });
  return {
    id: `ord_${word('id', 24)}`,
    paid: true,
    coupon: null,
    customer: {
      id: `cus_${word('customer', 24)}`,
      email: `${word('email', 12)}@example.com`,
      addresses: { billing: address('billing'), shipping: address('shipping') },
    },
    lines: ['a', 'b', 'c', 'd'].map((line, index) => ({
      sku: word(`sku ${line}`, 12),
      title: word(`title ${line}`, 28),
      quantity: index + 1,
      price: { cents: amount(`price ${line}`), currency: 'EUR' },
      tags: [word(`tag ${line}`, 6), word(`other tag ${line}`, 6)],
    })),
    total: { cents: amount('total'), tax_rate: 0.21, currency: 'EUR' },
  };
}
