import { sleep } from '@godwit/runtime';
import { allServices } from '@godwit/testing';
import type { Fault } from '../fault.ts';

const FREEZES = 2;

export const rollingRestart: Fault = {
  layout: { brokers: 1, apart: allServices },
  repeats: 'none',
  async inject({ install, traffic, findings }) {
    for (const each of install.processes) {
      if ((await each.stop()) !== 0) findings.broken.push(`The ${each.services.join()} did not stop cleanly.`);
      await each.start();
      await traffic.flowing();
    }
  },
};

/** From one dispatcher to three, and back to one that is not the first. */
export const rebalances: Fault = {
  layout: { brokers: 1, apart: ['dispatcher'] },
  repeats: 'in flight',
  async inject({ install, traffic, chance }) {
    const [first, second, third] = [
      install.processOf('dispatcher'),
      await install.add(['dispatcher']),
      await install.add(['dispatcher']),
    ];
    const steps = [() => second.start(), () => third.start(), () => first.stop(), () => second.stop()];
    for (const [index, step] of steps.entries()) {
      await sleep(3000 + 1000 * chance('step', index));
      await traffic.handOver(async () => {
        await step();
        await traffic.flowing();
      });
    }
  },
};

/** What it sends for a lost partition repeats a request of the new owner's, which no handover explains. */
export const freeze: Fault = {
  layout: { brokers: 1, apart: ['dispatcher'] },
  repeats: 'in flight',
  async inject({ install, traffic, findings, chance }) {
    const [frozen, other] = [install.processOf('dispatcher'), await install.add(['dispatcher'])];
    await traffic.handOver(() => other.start());
    for (let nth = 1; nth <= FREEZES; nth++) {
      await sleep(3000 + 1000 * chance('freeze', nth));
      await traffic.handOver(() => {
        frozen.signal('SIGSTOP');
        return sleep(100);
      });
      findings.note(`ms until the other took over (${nth})`, await traffic.flowing());
      await sleep(4000);
      await traffic.handOver(async () => {
        frozen.signal('SIGCONT');
        await frozen.becomesReady();
        await traffic.flowing();
      });
    }
  },
};
