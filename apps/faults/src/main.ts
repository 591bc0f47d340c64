import { loadavg } from 'node:os';
import { describeError } from '@godwit/runtime';
import { Argument, Command, InvalidArgumentError } from 'commander';
import type { Fault, Sizes } from './fault.ts';
import { backlog } from './faults/backlog.ts';
import { brokerKilled, kafkaRestart } from './faults/brokers.ts';
import { crashes } from './faults/crashes.ts';
import { fullDisk } from './faults/full-disk.ts';
import { freeze, rebalances, rollingRestart } from './faults/handovers.ts';
import { ledgerStopped, postgresAway, smtpAway, unreadableRecords } from './faults/outages.ts';
import { Findings } from './findings.ts';
import { runTrial } from './run-trial.ts';

const faults: Record<string, Fault> = {
  crashes,
  'rolling-restart': rollingRestart,
  rebalances,
  freeze,
  'broker-killed': brokerKilled,
  'kafka-restart': kafkaRestart,
  'postgres-away': postgresAway,
  'smtp-away': smtpAway,
  'ledger-stopped': ledgerStopped,
  'unreadable-records': unreadableRecords,
  'full-disk': fullDisk,
  backlog,
};

const command = new Command('npm run faults --')
  .description('Hurts a Godwit under steady load, and checks every accepted event against the receivers and the log.')
  .addArgument(new Argument('[faults...]', 'all of them, unless some are named').choices(Object.keys(faults)))
  .option('--seed <number>', 'decides which requests fail, and the moments of the faults', wholeNumber, 1)
  .option('--kills <count>', 'for crashes', wholeNumber, 50)
  .option('--backlog <count>', 'deliveries, for backlog', wholeNumber, 1_000_000)
  .parse();
const { seed, ...sizes } = command.opts<Sizes & { seed: number }>();

let cleanUp = new AsyncDisposableStack();
for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP'])
  process.on(signal, () => {
    if (!cleanUp.disposed) void cleanUp.disposeAsync().finally(() => process.exit(130));
  });

for (const name of command.args.length > 0 ? command.args : Object.keys(faults)) {
  console.log(`${name}, seed ${seed}`);
  const startedAt = Date.now();
  const findings = new Findings((line) => console.log(`  ${line}`));
  const failures = await runTrial(faults[name] as Fault, seed, sizes, findings, cleanUp).then(
    () => [
      ...findings.broken.map((text) => `BROKEN ${text}`),
      ...findings.tooSlow.map((text) => `OVER THE LIMIT ${text}`),
    ],
    (error: unknown) => [`NOT RUN ${describeError(error)}`],
  );
  for (const failure of failures) console.log(`  ${failure}`);
  const took = `${Math.round((Date.now() - startedAt) / 1000)} s, at a load average of ${loadavg()[0]?.toFixed(1) ?? ''}`;
  console.log(`  ${failures.length > 0 ? 'Failed' : 'Held'} after ${took}`);
  if (failures.length > 0) process.exitCode = 1;
  await cleanUp.disposeAsync();
  cleanUp = new AsyncDisposableStack();
}

function wholeNumber(text: string): number {
  if (!/^[1-9]\d{0,7}$/.test(text)) throw new InvalidArgumentError('Give a whole number from 1 to 99999999.');
  return Number(text);
}
