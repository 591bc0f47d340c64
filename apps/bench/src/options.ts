import { Command, InvalidArgumentError, Option } from 'commander';
import { parts, type Part } from './large-log/parts.ts';
import { scenarios, type Scenario } from './scenarios.ts';
import { godwit } from './senders/godwit.sender.ts';
import { relay } from './senders/relay.sender.ts';
import type { Sender } from './senders/sender.ts';

export interface Options {
  scenarios: Scenario[];
  senders: Sender[];
  rounds: number;
  duration?: number;
  warmUp: number;
  profile?: string;
  receivers?: true;
  cliPublish?: true;
  largeLog?: true;
  attempts: number;
  keep?: string;
  parts: Part[];
  serviceCost?: true;
  json?: true;
}

export function parseOptions(argv: string[]): Options {
  return new Command('npm run bench --')
    .description('Measures Godwit beside a relay that stores nothing, and checks that every event arrives.')
    .addOption(someOf('--scenarios <names>', scenarios))
    .addOption(someOf('--senders <names>', [godwit, relay]))
    .option('--rounds <count>', 'how many times to run everything', wholeNumber, 1)
    .option('--duration <seconds>', "the measured window, in place of each scenario's own", wholeNumber)
    .option('--warm-up <seconds>', 'full load before each measurement', wholeNumber, 8)
    .option('--profile <folder>', "write a CPU profile of the sender's Node process for each measurement")
    .option('--receivers', 'measure the receiver kit beside a plain receiver, in place of the senders')
    .option('--cli-publish', 'measure "godwit publish" from a file beside the batch scenario, in place of the senders')
    .option('--large-log', 'fill one Godwit with a large log and measure on that, in place of the senders')
    .option('--attempts <count>', 'the size of the large log', logSize, 1_000_000)
    .option('--keep <folder>', 'keep the large log here, or use the one that is already here')
    .addOption(someOf('--parts <names>', parts))
    .option('--service-cost', 'measure "single" with and without health, replay and notices, in place of the senders')
    .option('--json', 'print the figures of every round as JSON, in place of the table')
    .parse(argv)
    .opts<Options>();
}

function someOf(flags: string, all: { name: string }[]): Option {
  const names = all.map(({ name }) => name);
  return new Option(flags, `separated by commas: ${names.join(', ')}`).default(all, 'all').argParser((list) => {
    const chosen = list.split(',').map((name) => name.trim());
    if (!chosen.every((name) => names.includes(name)))
      throw new InvalidArgumentError(`Choose from ${names.join(', ')}.`);
    return all.filter(({ name }) => chosen.includes(name));
  });
}

function wholeNumber(text: string): number {
  if (!/^[1-9]\d{0,3}$/.test(text)) throw new InvalidArgumentError('Give a whole number from 1 to 9999.');
  return Number(text);
}

function logSize(text: string): number {
  const count = Number(text.replace(/[,_]/g, ''));
  if (count >= 20_000 && count <= 10_000_000 && count % 10_000 === 0) return count;
  throw new InvalidArgumentError('Give a multiple of 10,000, from 20,000 to 10,000,000.');
}
