import { Command, InvalidArgumentError, Option } from 'commander';
import { parts, type Part } from './large-log/parts.ts';
import { LOOPBACK } from './loopback.ts';
import { scenarioGroups, type Scenario } from './scenarios.ts';
import { godwitApart } from './senders/apart.sender.ts';
import { godwit } from './senders/godwit.sender.ts';
import { outpost, peerSender, svix, type Peer, type PeerAddress } from './senders/peers.ts';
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
  dispatchers: number;
  idle?: true;
  soak?: number;
  chart?: string;
  json?: true;
}

export function parseOptions(argv: string[]): Options {
  const options = new Command('npm run bench --')
    .description('Measures Godwit beside other senders, and checks that every event arrives.')
    .addOption(
      someOf('--scenarios <names>', Object.values(scenarioGroups).flat(), scenarioGroups.headline, scenarioGroups),
    )
    .addOption(someOf('--senders <names>', [godwit, godwitApart, relay], [godwit, relay]))
    .addOption(addressesOf(outpost))
    .addOption(addressesOf(svix))
    .option('--rounds <count>', 'how many times to run everything', wholeNumber, 1)
    .option('--duration <seconds>', "the measured window, in place of each scenario's own", wholeNumber)
    .option('--warm-up <seconds>', 'full load before each measurement', wholeNumber, 10)
    .option('--profile <folder>', "write a CPU profile of each of the sender's threads for each measurement")
    .option('--receivers', 'measure the receiver kit beside a plain receiver, in place of the senders')
    .option('--cli-publish', 'measure "godwit publish" from a file beside the batch scenario, in place of the senders')
    .option('--large-log', 'fill one Godwit with a large log and measure on that, in place of the senders')
    .option('--attempts <count>', 'the size of the large log', logSize, 1_000_000)
    .option('--keep <folder>', 'keep the large log here, or use the one that is already here')
    .addOption(someOf('--parts <names>', parts))
    .option('--service-cost', "measure each service's CPU and disk for a delivery, in place of the senders")
    .option('--dispatchers <count>', 'for --service-cost', wholeNumber, 1)
    .option('--idle', 'measure an idle Godwit and its second start, in place of the senders')
    .option('--soak <minutes>', 'run the first scenario for this long on Godwit, in place of the senders', wholeNumber)
    .option('--chart <file>', 'also draw the rates, as SVG')
    .option('--json', 'print the figures of every round as JSON, in place of the table')
    .parse(argv)
    .opts<Options & Record<string, PeerAddress[] | undefined>>();
  const peers = [outpost, svix].flatMap((peer) => {
    const addresses = options[peer.name];
    return addresses ? peerSender(peer, addresses) : [];
  });
  return { ...options, senders: [...options.senders, ...peers] };
}

function someOf<T extends { name: string }>(
  flags: string,
  all: T[],
  usual = all,
  groups: Record<string, T[]> = {},
): Option {
  const choices = new Map([...Object.entries(groups), ...all.map((each): [string, T[]] => [each.name, [each]])]);
  const names = [...choices.keys()].join(', ');
  return new Option(flags, `separated by commas: ${names}`)
    .default(usual, usual.map(({ name }) => name).join())
    .argParser((list) => {
      const chosen = list.split(',').map((name) => choices.get(name.trim()));
      if (chosen.includes(undefined)) throw new InvalidArgumentError(`Choose from ${names}.`);
      return [...new Set(chosen.flat())];
    });
}

function addressesOf({ name, keyVariable }: Peer): Option {
  const help = `also measure this ${name}, whose key is in ${keyVariable}; repeat it with #SCENARIO,... for one set up for those`;
  return new Option(`--${name} <url>`, help).argParser((text, earlier: PeerAddress[] | undefined) => {
    const url = URL.parse(text);
    // It has to share the cores, and to reach receivers on loopback.
    if (url?.protocol !== 'http:' || ![LOOPBACK, 'localhost'].includes(url.hostname))
      throw new InvalidArgumentError(`Give a URL on this machine, such as http://${LOOPBACK}:8071.`);
    return [
      ...(earlier ?? []),
      { port: Number(url.port || 80), scenarios: url.hash ? url.hash.slice(1).split(',') : [] },
    ];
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
