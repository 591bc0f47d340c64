import { createHash } from 'node:crypto';

export const EVENT_TYPE = 'order.paid';

const DATA_START = '{"number":"';
const NUMBER_DIGITS = 10;
/** A prime, so that every organization gets every template. */
const TEMPLATE_COUNT = 61;
const ORDER_BYTES = 1024;
const DELIVERY_START = `{"type":"${EVENT_TYPE}","timestamp":"`;
const DATA_FIELD = '"data":';

/** Events' `data` of one size: nested JSON that starts with the event's number. It is ASCII, so length counts bytes. */
export class Payloads {
  private readonly templates: string[];

  constructor(dataBytes: number) {
    this.templates = Array.from(
      { length: TEMPLATE_COUNT },
      (_, seed) => `",${JSON.stringify(content(seed, dataBytes)).slice(1)}`,
    );
  }

  readonly dataOf = (eventNumber: number): string =>
    DATA_START + String(eventNumber).padStart(NUMBER_DIGITS, '0') + this.templateOf(eventNumber);

  /** The number of the event that a delivery's body carries, provided that its type and data are as published. */
  eventNumberIn(body: Buffer): number | undefined {
    const text = body.toString('latin1');
    const numberAt = text.indexOf(DATA_FIELD + DATA_START) + DATA_FIELD.length + DATA_START.length;
    const digits = text.slice(numberAt, numberAt + NUMBER_DIGITS);
    if (!/^\d+$/.test(digits) || !text.startsWith(DELIVERY_START) || !text.endsWith('}')) return undefined;
    return text.slice(numberAt + NUMBER_DIGITS, -1) === this.templateOf(Number(digits)) ? Number(digits) : undefined;
  }

  private templateOf(eventNumber: number): string {
    return this.templates[eventNumber % TEMPLATE_COUNT] as string;
  }
}

/** Of about 1 KiB. */
export const { dataOf } = new Payloads(ORDER_BYTES);

/** The body that Godwit sends for `data`. Other senders are given it whole. */
export function envelope(data: string): string {
  return `${DELIVERY_START}2030-01-01T00:00:00.000Z",${DATA_FIELD}${data}}`;
}

function content(seed: number, dataBytes: number): object {
  const whole = order(seed);
  if (dataBytes < ORDER_BYTES) return { id: whole.id, paid: true, currency: 'EUR', coupon: null };
  if (dataBytes === ORDER_BYTES) return whole;
  return { orders: Array<object>(Math.floor(dataBytes / (JSON.stringify(whole).length + 1))).fill(whole) };
}

function order(seed: number): { id: string } & Record<string, unknown> {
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
