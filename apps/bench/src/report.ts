import type { Figures } from './measure.ts';
import { scenarioFor, type Scenario } from './scenarios.ts';
import { mean, sum } from './statistics.ts';

const PEERS = ['outpost', 'svix'];

/** One sender in one scenario. */
export interface Result {
  scenario: Scenario;
  sender: string;
  rounds: Figures[];
}

/** Rates, CPU and latency are means over the rounds; memory is the highest. */
export function table(results: Result[]): string {
  const rows = results.map((result) => {
    const { scenario, sender, rounds } = result;
    const average = (pick: (figures: Figures) => number | undefined, decimals = 0): string =>
      format(mean(rounds.flatMap((figures) => pick(figures) ?? [])), decimals);
    return {
      scenario: scenario.name,
      sender,
      'deliveries/s': average((figures) => figures.deliveriesPerSecond),
      'of best peer': format(ratioTo(PEERS, result, results), 2),
      'of relay': format(ratioTo(['relay'], result, results), 2),
      'CPU µs': average((figures) => figures.cpuUsPerDelivery.machine),
      Node: average((figures) => figures.cpuUsPerDelivery.node),
      Kafka: average((figures) => figures.cpuUsPerDelivery.kafka),
      PostgreSQL: average((figures) => figures.cpuUsPerDelivery.postgres),
      'p50 ms': average((figures) => figures.latencyP50Ms, 1),
      'p99 ms': average((figures) => figures.latencyP99Ms, 1),
      'calm p99': average((figures) => figures.calmP99Ms, 1),
      'Node MiB': format(Math.max(...rounds.map((figures) => figures.nodePeakRssMib))),
      'stack MiB': format(Math.max(...rounds.map((figures) => figures.stackPeakRssMib))),
      repeats: format(sum(rounds.map((figures) => figures.repeats))),
    };
  });
  return align([Object.keys(rows[0] ?? {}), ...rows.map((row) => Object.values(row))]);
}

export function json(results: Result[]): string {
  const entries = results.map((result) => ({
    ...result,
    scenario: result.scenario.name,
    ratioToBestPeer: ratioTo(PEERS, result, results),
    ratioToRelay: ratioTo(['relay'], result, results),
  }));
  return JSON.stringify(entries, undefined, 2);
}

/** None at a fixed pace, where every sender that keeps up has the same rate. */
function ratioTo(senders: string[], result: Result, results: Result[]): number | undefined {
  const compared = scenarioFor({ isGodwit: false }, result.scenario);
  const others = results.filter(({ sender, scenario }) => senders.includes(sender) && scenario === compared);
  return others.length > 0 && !compared?.eventsPerSecond ? rateOf(result) / Math.max(...others.map(rateOf)) : undefined;
}

export function rateOf({ rounds }: Result): number {
  return mean(rounds.map((figures) => figures.deliveriesPerSecond)) ?? 0;
}

export function format(value: number | undefined, decimals = 0): string {
  return value?.toLocaleString('en', { minimumFractionDigits: decimals, maximumFractionDigits: decimals }) ?? '-';
}

/** The two columns of names go left, and the figures right. */
export function align(lines: string[][]): string {
  const width = (column: number): number => Math.max(...lines.map((cells) => cells[column]?.length ?? 0));
  const pad = (cell: string, column: number): string =>
    column < 2 ? cell.padEnd(width(column)) : cell.padStart(width(column));
  return lines.map((cells) => cells.map(pad).join('  ')).join('\n');
}
