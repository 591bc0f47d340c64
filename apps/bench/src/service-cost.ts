import { randomBytes } from 'node:crypto';
import { settingVariables } from '@godwit/runtime';
import { freePort, startServers } from '@godwit/servers';
import { Receiver } from './load/receiver.ts';
import { Tally } from './load/tally.ts';
import { LOOPBACK } from './loopback.ts';
import { readCpuUs } from './machine/cpu.ts';
import { addEndpoints, applyLoad, type Trial } from './measure.ts';
import type { Options } from './options.ts';
import { align, format } from './report.ts';
import { single } from './scenarios.ts';
import { startGodwit, temporaryFolder } from './senders/godwit.sender.ts';
import { mean } from './statistics.ts';

const DELIVERING = ['gateway', 'scheduler', 'dispatcher', 'attempt-ledger'];
const ADDED = ['endpoint-health', 'replay', 'notifier'];
const LEAD_IN_MS = 500;

/** Two installs stay up and take short turns, because a machine's speed drifts by more than the difference sought. */
export async function measureServiceCost(options: Options, interrupted: AbortSignal): Promise<string> {
  const fault = new AbortController();
  const fail = (error: unknown): void => fault.abort(error);
  const signal = AbortSignal.any([interrupted, fault.signal]);
  await using cleanUp = new AsyncDisposableStack();
  const sideWith = async (name: string, services: string[]) => {
    const trial = await startTrial(services, { fail, signal }, cleanUp);
    await applyLoad(trial, { leadInMs: 0, windowMs: options.warmUp * 1000 });
    return { name, trial, rates: [] as number[], cpuUs: [] as number[] };
  };
  const without = await sideWith('without', DELIVERING);
  const all = await sideWith('with', [...DELIVERING, ...ADDED]);

  const windowMs = (options.duration ?? single.windowSeconds) * 1000;
  for (let round = 0; round < options.rounds; round++) {
    for (const { trial, rates, cpuUs } of round % 2 === 0 ? [without, all] : [all, without]) {
      const before = { delivered: trial.tally.delivered, us: readCpuUs([]).machine };
      rates.push(await applyLoad(trial, { leadInMs: LEAD_IN_MS, windowMs }));
      cpuUs.push((readCpuUs([]).machine - before.us) / (trial.tally.delivered - before.delivered));
    }
  }
  return align([
    [ADDED.join(', '), 'each round', 'deliveries/s', 'ratio', 'CPU µs'],
    ...[without, all].map(({ name, rates, cpuUs }) => [
      name,
      rates.map((rate) => format(rate)).join(' '),
      format(mean(rates)),
      format((mean(rates) ?? 0) / (mean(without.rates) ?? 0), 2),
      format(mean(cpuUs)),
    ]),
  ]);
}

async function startTrial(
  services: string[],
  { fail, signal }: Pick<Trial, 'fail' | 'signal'>,
  cleanUp: AsyncDisposableStack,
): Promise<Trial> {
  const tally = new Tally(single);
  const receivers = tally.endpoints.map((endpoint) => new Receiver(endpoint, tally, 0, fail));
  cleanUp.defer(() => receivers.forEach((receiver) => receiver.close()));
  const home = await temporaryFolder(cleanUp);
  const servers = cleanUp.adopt(await startServers(home), (started) => started.stop());

  const settings = { ...servers.settings };
  for (const key of ['GODWIT_ENCRYPTION_KEY', 'GODWIT_INTERNAL_KEY']) settings[key] = randomBytes(32).toString('hex');
  for (const variable of settingVariables)
    if (variable.endsWith('_ADDRESS')) settings[variable] = `${LOOPBACK}:${await freePort()}`;
  const running = cleanUp.use(await startGodwit(home, ['run', ...services], settings, signal));
  await addEndpoints(running, receivers);
  return { running, scenario: single, tally, fail, signal };
}
