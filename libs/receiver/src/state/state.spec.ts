import * as fc from 'fast-check';
import { mergeCost, totalCost } from './cost.ts';
import { isNewer, newest } from './newest.ts';

const START_NS = BigInt(Date.UTC(2026, 11, 31, 23, 59, 59)) * 1_000_000n;

/** Few enough instants to tie often, each written in many ways. */
const time = fc
  .record({
    afterNs: fc.constantFrom(0n, 1n, 10n, 999n, 1_000_000n, 999_999_999n, 1_000_000_000n, 3_600_000_000_000n),
    offset: fc.constantFrom(['Z', 0], ['z', 0], ['-00:00', 0], ['+05:45', 345], ['-11:00', -660]),
    padded: fc.boolean(),
  })
  .map(({ afterNs, offset: [offset, minutes], padded }) => {
    const ns = START_NS + afterNs;
    const local = new Date(Number(ns / 1_000_000n) + minutes * 60_000).toISOString().slice(0, 19);
    const fraction = `.${String(ns).slice(-9)}`;
    return { ns, timestamp: local + (padded ? fraction : fraction.replace(/\.?0*$/, '')) + offset };
  });

const price = fc.option(
  fc.tuple(fc.bigInt(0n, 10n ** 20n), fc.stringMatching(/^(\.\d{1,12})?$/)).map((parts) => parts.join('')),
  { freq: 2 },
);
const cost = fc.oneof(
  { arbitrary: fc.constantFrom(undefined, null), weight: 1 },
  {
    arbitrary: fc.record({ currency_code: fc.constant('EUR'), transaction_amount: price, passthrough_amount: price }),
    weight: 4,
  },
);

/** Events from oldest to newest, and the same as they might arrive: in any order, with any repeats. */
const history = fc
  .uniqueArray(fc.record({ id: fc.stringMatching(/^[a-cB]{1,3}$/), time, cost }), {
    minLength: 1,
    selector: ({ id }) => id,
  })
  .map((events) => events.map(({ time, ...rest }) => ({ ...time, ...rest })))
  .map((events) => events.toSorted((a, b) => Number(a.ns - b.ns) || (a.id < b.id ? -1 : 1)))
  .chain((events) =>
    fc
      .array(fc.constantFrom(...events))
      .chain((repeats) => fc.shuffledSubarray([...events, ...repeats], { minLength: events.length + repeats.length }))
      .map((arrivals) => ({ events, arrivals })),
  );

const throughStorage = (value) => JSON.parse(JSON.stringify(value));
const merged = (events) => events.reduce((stored, event) => throughStorage(mergeCost(stored, event, event.cost)), null);
const at = (timestamp, id = 'a') => ({ id, timestamp });
const priced = (second, transaction_amount, passthrough_amount, more) => ({
  ...at(`2026-01-01T00:00:0${second}Z`),
  cost: { currency_code: 'EUR', transaction_amount, passthrough_amount, ...more },
});

it('K4: any order, with any repeats, leaves the state of the newest event', async () => {
  await fc.assert(
    fc.property(history, ({ events, arrivals }) => {
      const state = arrivals.reduce((stored, event) => throughStorage(newest(stored, event, `of ${event.id}`)), null);
      const { id, timestamp } = events.at(-1);
      expect(state).toEqual({ id, timestamp, value: `of ${id}` });
    }),
    { seed: 8, numRuns: 300 },
  );
});

it('K4: a repeat is not newer, and a leap second lies between its neighbours', () => {
  expect(isNewer(at('2026-01-01 01:00:00.500+01:00'), at('2026-01-01T00:00:00.5Z'))).toBe(false);
  expect(isNewer(at('2016-12-31T23:59:60Z'), at('2016-12-31T23:59:59.9Z', 'b'))).toBe(true);
  expect(isNewer(at('2017-01-01T00:00:00Z'), at('2016-12-31T23:59:60.9Z', 'b'))).toBe(true);
});

it.each(['', '2026-01-01', '2026-01-01T00:00:00', '2026-02-30T00:00:00Z', '2026-01-01T00:00:00+25:00', 1767225600])(
  'K4: the timestamp %j is an error, for the first event too',
  (timestamp) => expect(() => newest(null, at(timestamp), 'sent')).toThrow('not an RFC 3339 time with an offset'),
);

it('K5: any order, with any repeats, gives the exact sum of the newest price of each component', async () => {
  const units = (decimal) => BigInt(decimal.split('.')[0] + (decimal.split('.')[1] ?? '').padEnd(12, '0'));
  await fc.assert(
    fc.property(history, ({ events, arrivals }) => {
      const prices = ['transaction_amount', 'passthrough_amount'].flatMap(
        (name) => events.findLast((event) => event.cost?.[name])?.cost[name] ?? [],
      );
      const total = totalCost(merged(arrivals));
      expect(merged(arrivals)).toEqual(merged(events));
      expect(total && units(total.amount)).toBe(prices.length ? prices.map(units).reduce((a, b) => a + b) : null);
    }),
    { seed: 8, numRuns: 300 },
  );
});

it('K5: null keeps a price, zero replaces it, and amount is not added', () => {
  const first = priced(1, '0.10', '0.2', { amount: '0.30' });
  expect(totalCost(merged([first, priced(2, null, null)]))).toEqual({ amount: '0.30', currency_code: 'EUR' });
  expect(totalCost(merged([first, priced(2, '0', null, { amount: '0' })])).amount).toBe('0.2');
  expect(totalCost(merged([priced(1, '0.00000001', null)])).amount).toBe('0.00000001');
});

it('K5: mixed currencies are an error in either order', () => {
  const events = [priced(1, '1', null), priced(2, '2', null, { currency_code: 'USD' })];
  expect(() => merged(events)).toThrow('USD cannot be merged with one in EUR');
  expect(() => merged(events.toReversed())).toThrow('EUR cannot be merged with one in USD');
});

it.each([0.1, '', '1,5', '1e3', ' 1', '.5', 'NaN', '€1', {}])(
  'K5: the amount %j is an error, in an old event too',
  (bad) => {
    expect(() => merged([priced(2, '1', '1'), priced(1, null, bad)])).toThrow('cost.passthrough_amount must be');
    expect(() => merged([priced(1, '1', null, { amount: bad })])).toThrow('cost.amount must be');
  },
);

it('K5: a cost with no components, or a price with no currency, is an error', () => {
  expect(() => merged([priced(1, undefined, undefined, { amount: '1' })])).toThrow('A cost needs');
  expect(() => merged([priced(1, '1', null, { currency_code: null })])).toThrow('cost.currency_code must be');
});
