import { inspect } from 'node:util';
import Big from 'big.js';
import { newest, type Stamp, type Stamped } from './newest.ts';

/** The newest price of each component. Plain JSON, to be stored between events. */
export interface MergedCost {
  currency_code: string;
  transaction_amount?: Stamped<string>;
  passthrough_amount?: Stamped<string>;
}

export interface Money {
  amount: string;
  currency_code: string;
}

const COMPONENTS = ['transaction_amount', 'passthrough_amount'] as const;

/** Rule K5: adds an event's `cost` to what is stored. Null until some component has a price. */
export function mergeCost(stored: MergedCost | null | undefined, event: Stamp, cost: unknown): MergedCost | null {
  if (cost === undefined || cost === null) return stored ?? null;
  const fields = cost as Record<string, unknown>;
  if (COMPONENTS.every((name) => fields[name] === undefined))
    throw new TypeError(`A cost needs ${COMPONENTS.join(' or ')}, and this is ${inspect(cost)}.`);
  // It sums only this payload and is never used, but if it is malformed the rest is not to be trusted.
  decimalIn(fields, 'amount');

  let merged = stored ?? null;
  for (const name of COMPONENTS) {
    const price = decimalIn(fields, name);
    if (price === undefined) continue;
    const currency = currencyIn(fields);
    if (merged && merged.currency_code !== currency)
      throw new RangeError(`A cost in ${currency} cannot be merged with one in ${merged.currency_code}.`);
    merged = { ...merged, currency_code: currency, [name]: newest(merged?.[name], event, price) };
  }
  return merged;
}

/** The exact sum, with as many decimals as its longest component. Null, which is not zero, while nothing is priced. */
export function totalCost(merged: MergedCost | null | undefined): Money | null {
  if (!merged) return null;
  const prices = COMPONENTS.flatMap((name) => merged[name]?.value ?? []);
  const decimals = Math.max(...prices.map((price) => price.split('.')[1]?.length ?? 0));
  const total = prices.reduce((sum, price) => sum.plus(price), new Big('0'));
  return { amount: total.toFixed(decimals), currency_code: merged.currency_code };
}

function decimalIn(fields: Record<string, unknown>, name: string): string | undefined {
  const value = fields[name];
  if (value === undefined || value === null) return undefined;
  if (typeof value === 'string' && /^-?\d+(\.\d+)?$/.test(value)) return value;
  throw new TypeError(`cost.${name} must be null or a decimal string such as '0.0075', not ${inspect(value)}.`);
}

function currencyIn({ currency_code: code }: Record<string, unknown>): string {
  if (typeof code === 'string' && /^[A-Za-z]{3}$/.test(code)) return code.toUpperCase();
  throw new TypeError(`cost.currency_code must be three letters such as 'EUR', not ${inspect(code)}.`);
}
