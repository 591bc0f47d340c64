import { readCpuUs, type CpuUs } from './machine/cpu.ts';
import { peakRssMib } from './machine/processes.ts';
import type { Scenario } from './scenarios.ts';
import type { Sender } from './senders/sender.ts';
import { percentile } from './statistics.ts';
import { applyLoad, runTrial, settle, type Trial } from './trial.ts';
import { prepareTrouble } from './trouble.ts';
import { sleep } from './waiting.ts';

const CALM_MS = 15_000;
/** Between the warm-up and a fixed pace, whose path through the code differs from that of a full load. */
const EASING_MS = 5000;

export interface MeasureOptions {
  warmUpSeconds: number;
  /** In place of the scenario's own. */
  windowSeconds?: number;
  profileFile?: string;
}

export interface Figures {
  deliveriesPerSecond: number;
  cpuUsPerDelivery: CpuUs;
  /** Only at a fixed pace: flat out, latency is just the length of the queue. */
  latencyP50Ms?: number;
  latencyP99Ms?: number;
  /** Of the same load, before the scenario's trouble began. */
  calmP99Ms?: number;
  nodePeakRssMib: number;
  stackPeakRssMib: number;
  /** How many deliveries were checked, with those of the warm-up. */
  deliveries: number;
  repeats: number;
}

export function measure(
  sender: Sender,
  scenario: Scenario,
  options: MeasureOptions,
  interrupted: AbortSignal,
): Promise<Figures> {
  return runTrial(sender, scenario, interrupted, (trial) => warmUpAndTime(trial, options));
}

/** Flat out in every scenario: a light load would leave the compilers at work during the window. */
export async function warmUp(trial: Trial, seconds: number): Promise<void> {
  await applyLoad(trial, () => sleep(seconds * 1000, trial.signal));
  await settle(trial);
}

/** CPU is counted from quiet to quiet, so it holds all the work for these deliveries and none for any others. */
async function warmUpAndTime(trial: Trial, options: MeasureOptions): Promise<Figures> {
  const { running, scenario, tally, signal } = trial;
  const { eventsPerSecond, trouble } = scenario;
  const windowMs = (options.windowSeconds ?? scenario.windowSeconds) * 1000;
  const latenciesOver = async (ms: number) => {
    await applyLoad(trial, () => sleep(ms, signal), eventsPerSecond);
    return tally.latenciesMs.splice(0);
  };
  await warmUp(trial, options.warmUpSeconds);
  if (eventsPerSecond) await latenciesOver(EASING_MS);
  const calmP99Ms = trouble && percentile(await latenciesOver(CALM_MS), 99);
  const window = trouble ? await prepareTrouble(trial, trouble, windowMs) : () => sleep(windowMs, signal);

  if (options.profileFile) await running.process?.toggleProfile(options.profileFile, signal);
  const deliveredBefore = tally.delivered;
  const before = readCpuUs(running.tree());
  const deliveriesPerSecond = await applyLoad(trial, window, eventsPerSecond);
  // Endpoints in trouble keep a sender busy.
  if (!trouble) await settle(trial);
  const tree = running.tree();
  const after = readCpuUs(tree);
  const each = (key: keyof CpuUs): number => (after[key] - before[key]) / (tally.delivered - deliveredBefore);
  const figures = {
    deliveriesPerSecond,
    cpuUsPerDelivery: {
      machine: each('machine'),
      generator: each('generator'),
      node: each('node'),
      kafka: each('kafka'),
      postgres: each('postgres'),
    },
    latencyP50Ms: percentile(tally.latenciesMs, 50),
    latencyP99Ms: percentile(tally.latenciesMs, 99),
    calmP99Ms,
    nodePeakRssMib: peakRssMib(tree.filter(({ part }) => part === 'node')),
    stackPeakRssMib: peakRssMib(tree),
    deliveries: tally.delivered,
    repeats: tally.repeats,
  };
  if (options.profileFile) await running.process?.toggleProfile(options.profileFile, signal);
  return figures;
}
