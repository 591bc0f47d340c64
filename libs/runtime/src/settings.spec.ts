import * as fc from 'fast-check';
import { readSettings, required } from './settings.ts';

const [MINUTE, HOUR] = [60_000, 3_600_000];

it('R1, R2, D4, L2: has the defaults of the contract', () => {
  expect(readSettings({})).toMatchObject({
    host: '127.0.0.1',
    port: 7400,
    partitions: 4,
    allowNetworks: [],
    retryScheduleMs: [5000, 5 * MINUTE, 30 * MINUTE, 2 * HOUR, 5 * HOUR, 10 * HOUR, 10 * HOUR],
    requestTimeoutMs: 15_000,
    throttleWaitMs: MINUTE,
    retentionMs: 72 * HOUR,
  });
});

it('reads lists with spaces and a trailing comma, and takes an empty variable as not set', () => {
  const env = { GODWIT_ALLOW_NETWORKS: ' 10.0.0.0/8, ::1/128,\r', GODWIT_RETRY_SCHEDULE: '1.5s, 2 m', GODWIT_PORT: '' };
  expect(readSettings(env)).toMatchObject({
    allowNetworks: ['10.0.0.0/8', '::1/128'],
    retryScheduleMs: [1500, 2 * MINUTE],
    port: 7400,
  });
});

it('reads any duration in any unit', async () => {
  const units = fc.constantFrom(['ms', 1], ['s', 1000], ['m', MINUTE], ['h', HOUR], ['d', 24 * HOUR]);
  await fc.assert(
    fc.property(fc.integer({ min: 1, max: 30 }), units, (amount, [unit, ms]) => {
      expect(readSettings({ GODWIT_RETRY_SCHEDULE: `${amount}${unit}` }).retryScheduleMs).toEqual([amount * ms]);
    }),
    { seed: 1 },
  );
});

it.each([
  ['GODWIT_REQUEST_TIMEOUT', '1500', /a duration with a unit/],
  ['GODWIT_RETRY_SCHEDULE', '5s,soon', /a duration with a unit/],
  ['GODWIT_PORT', '70000', /a whole number from 1 to 65535/],
  ['GODWIT_ALLOW_NETWORKS', '10.1.2.3', /CIDR/],
  ['GODWIT_KAFKA_BROKERS', 'kafka://broker:9092', /host:port/],
  ['GODWIT_DATABASE_URL', 'mysql://user:hunter2@host', /postgres:\/\//],
  ['GODWIT_KAFKA_CA_FILE', 'package.json', /PEM certificates/],
  ['GODWIT_ADMIN_KEY', 'hunter2', /at least 20/],
])('names %s when it is wrong, and does not show its value', (variable, value, advice) => {
  const read = () => readSettings({ [variable]: value });
  expect(read).toThrow(new RegExp(`^${variable} must be`));
  expect(read).toThrow(advice);
  expect(read).not.toThrow(value);
});

it('names a missing setting', () => {
  expect(() => required(readSettings({}), 'databaseUrl')).toThrow('GODWIT_DATABASE_URL is not set');
});
