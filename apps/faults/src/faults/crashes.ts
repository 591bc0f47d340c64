import { sleep } from '@godwit/runtime';
import { allServices } from '@godwit/testing';
import type { Fault, Trial } from '../fault.ts';

const EVERYTHING = 'everything';

/** kill -9 of each service in turn, then of everything at once, servers included, and round again. */
export const crashes: Fault = {
  layout: { brokers: 1, apart: allServices },
  repeats: 'after a crash',
  async inject(trial) {
    const victims = [...allServices, EVERYTHING];
    for (let kill = 0; kill < trial.sizes.kills; kill++)
      await crash(trial, victims[kill % victims.length] as string, kill);
    trial.findings.note('kills', trial.sizes.kills);
  },
};

/** For the test suite, on its servers. */
export const twoCrashes: Fault = {
  layout: { brokers: 0, apart: ['dispatcher'] },
  repeats: 'after a crash',
  async inject(trial) {
    await crash(trial, EVERYTHING, 0);
    await crash(trial, 'dispatcher', 1);
  },
};

async function crash({ install, traffic, chance }: Trial, victim: string, nth: number): Promise<void> {
  await sleep(500 + 1000 * chance('kill', nth));
  const processes = victim === EVERYTHING ? install.processes : [install.processOf(victim)];
  const servers = victim === EVERYTHING ? install.servers : [];
  const kill = () => Promise.all([...processes, ...servers].map((each) => each.kill()));
  // No other service's death is a reason for any repeat.
  await (processes.includes(install.processOf('dispatcher')) ? traffic.handOver(kill) : kill());
  await Promise.all(servers.map((server) => server.start()));
  await install.startProcesses(processes);
  await traffic.flowing();
}
