import { Publishers } from './load/publishers.ts';
import { Receiver } from './load/receiver.ts';
import { Tally, type Endpoint } from './load/tally.ts';
import { checkLog } from './log-check.ts';
import { readCpuUs, untilQuiet, type CpuUs } from './machine/cpu.ts';
import { peakRssMib } from './machine/processes.ts';
import type { Scenario } from './scenarios.ts';
import type { RunningSender, Sender } from './senders/sender.ts';
import { percentile } from './statistics.ts';
import { forEachAtOnce, sleep } from './waiting.ts';

/** Lets queues fill before the window opens, so that it sees a steady state. */
const LEAD_IN_MS = 2000;
const ENDPOINTS_ADDED_AT_ONCE = 8;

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

/** Starts a sender with the scenario's endpoints, has `load` use it, checks that nothing was lost, and stops it. */
export async function runTrial<Outcome>(
  sender: Sender,
  scenario: Scenario,
  interrupted: AbortSignal,
  load: (trial: Trial) => Promise<Outcome>,
): Promise<Outcome> {
  const fault = new AbortController();
  const fail = (error: unknown): void => fault.abort(error);
  const signal = AbortSignal.any([interrupted, fault.signal]);
  const tally = new Tally(scenario);
  const receivers = tally.endpoints.map((endpoint) => new Receiver(endpoint, tally, scenario.answerAfterMs, fail));

  // Undone in reverse: the receivers keep their ports until the sender is gone, and can call on no one else.
  await using cleanUp = new AsyncDisposableStack();
  cleanUp.defer(() => receivers.forEach((receiver) => receiver.close()));
  const running = cleanUp.use(await sender.start(signal));
  cleanUp.defer(() => receivers.forEach((receiver) => receiver.hangUp()));

  try {
    const endpoints = await addEndpoints(running, receivers);
    const figures = await load({ running, scenario, tally, fail, signal });
    if (running.loggedEventIds) await checkLog(running.loggedEventIds, endpoints, signal);
    signal.throwIfAborted();
    return figures;
  } catch (error) {
    const { output } = running.process;
    if (output !== '' && !interrupted.aborted) console.error(`The sender's last output:\n${output}`);
    throw error;
  }
}

/** Answers the endpoints by the sender's ids. */
export async function addEndpoints(running: RunningSender, receivers: Receiver[]): Promise<Map<string, Endpoint>> {
  const endpoints = new Map<string, Endpoint>();
  await forEachAtOnce(receivers, ENDPOINTS_ADDED_AT_ONCE, async (receiver) => {
    const { id, secret } = await running.addEndpoint(receiver.endpoint.organization, await receiver.listen());
    receiver.trust(secret);
    endpoints.set(id, receiver.endpoint);
  });
  return endpoints;
}

export interface Trial {
  running: RunningSender;
  scenario: Scenario;
  tally: Tally;
  fail: (error: unknown) => void;
  signal: AbortSignal;
}

/** CPU is counted from quiet to quiet, so it holds all the work for these deliveries and none for any others. */
async function warmUpAndTime(trial: Trial, options: MeasureOptions): Promise<Figures> {
  const { running, scenario, tally, signal } = trial;
  // Flat out in every scenario: a light load would leave the compilers at work during the window.
  await applyLoad(trial, { leadInMs: 0, windowMs: options.warmUpSeconds * 1000 });
  tally.hang(scenario.hangingEndpoints);

  if (options.profileFile) await running.process.toggleProfile(options.profileFile, signal);
  const deliveredBefore = tally.delivered;
  const before = readCpuUs(running.process.tree());
  const deliveriesPerSecond = await applyLoad(trial, {
    eventsPerSecond: scenario.eventsPerSecond,
    leadInMs: scenario.eventsPerSecond ? 0 : LEAD_IN_MS,
    windowMs: (options.windowSeconds ?? scenario.windowSeconds) * 1000,
  });
  const tree = running.process.tree();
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
    nodePeakRssMib: peakRssMib(tree.filter(({ part }) => part === 'node')),
    stackPeakRssMib: peakRssMib(tree),
    deliveries: tally.delivered,
    repeats: tally.repeats,
  };
  if (options.profileFile) await running.process.toggleProfile(options.profileFile, signal);
  return figures;
}

/** Answers the deliveries a second in the window, once everything has arrived and the sender is quiet. */
export async function applyLoad(
  { running, scenario, tally, fail, signal }: Trial,
  { eventsPerSecond, leadInMs, windowMs }: { eventsPerSecond?: number; leadInMs: number; windowMs: number },
): Promise<number> {
  using publishers = new Publishers(running, scenario, tally, fail);
  if (eventsPerSecond) publishers.startPaced(eventsPerSecond);
  else publishers.startFlatOut();
  await sleep(leadInMs, signal);

  const opened = { atMs: performance.now(), delivered: tally.delivered };
  await sleep(windowMs, signal);
  const deliveriesPerSecond = ((tally.delivered - opened.delivered) * 1000) / (performance.now() - opened.atMs);

  await publishers.drain(signal);
  await untilQuiet(() => running.process.tree(), signal);
  return deliveriesPerSecond;
}
