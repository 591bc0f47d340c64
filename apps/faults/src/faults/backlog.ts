import { readFileSync } from 'node:fs';
import { sleep } from '@godwit/runtime';
import { eventually, type OrganizationClient } from '@godwit/testing';
import type { Fault, Trial } from '../fault.ts';
import { PacedReceiver } from '../paced-receiver.ts';

const SERVICES = ['dispatcher', 'scheduler'];
const BATCH = 1000;
const RECEIVER_PER_SECOND = 5000;
const STALL_MS = 60_000;
/** Above the peak while the first quarter is published. Garbage collection alone moves it by tens. */
const MOST_GROWTH_MIB = 100;
const MOST_LATENCY_MS = 1000;

/** An endpoint that accepts connections and never answers gathers a backlog, and then recovers. */
export const backlog: Fault = {
  layout: { brokers: 1, apart: SERVICES },
  repeats: 'none',
  async inject(trial) {
    const { install, findings, sizes } = trial;
    await using receiver = await PacedReceiver.start(sizes.backlog);
    const organization = await install.api.newOrganization({}, 'backlogged');
    await organization.addEndpoint(receiver.url);
    const quarter = Math.ceil(sizes.backlog / 4);

    await phase(trial, 'idle', () => sleep(5000));
    await phase(trial, 'first quarter', () => publish(organization, 0, quarter));
    const early = SERVICES.map((service) => peakMib(trial, service));
    await phase(trial, 'other quarters', async () => {
      await publish(organization, quarter, sizes.backlog);
      await trial.traffic.flowing();
    });
    await phase(trial, 'waiting', () => sleep(10_000));
    receiver.recover(RECEIVER_PER_SECOND);
    const drainMs = await phase(trial, 'draining', async () => {
      while (receiver.delivered < sizes.backlog) {
        const before = receiver.delivered;
        await eventually(() => {
          if (receiver.delivered === before) throw new Error(`The backlog stopped draining at ${before}.`);
        }, STALL_MS);
        await sleep(1000);
      }
    });

    findings.note('backlog delivered', receiver.delivered);
    findings.note('of it repeated', receiver.repeats);
    findings.note('drained a second', (1000 * sizes.backlog) / drainMs);
    findings.limit('s to drain', drainMs / 1000, 15 + (2 * sizes.backlog) / RECEIVER_PER_SECOND);
    for (const [index, service] of SERVICES.entries()) {
      findings.note(`peak MiB of the ${service} after a quarter`, early[index] ?? 0);
      findings.limit(
        `peak MiB of the ${service} in the end`,
        peakMib(trial, service),
        (early[index] ?? 0) + MOST_GROWTH_MIB,
      );
    }
  },
};

/** Notes how long the others' events took meanwhile, from the call to the receiver. Answers how long `work` took. */
async function phase({ traffic, findings }: Trial, name: string, work: () => Promise<void>): Promise<number> {
  const startedAt = Date.now();
  const calls = await traffic.during(work);
  const tookMs = Date.now() - startedAt;
  await traffic.flowing();
  const latencies = calls.flatMap((call) => traffic.latencyMs(call) ?? []).sort((a, b) => a - b);
  const at = (share: number) => latencies[Math.floor(share * latencies.length)] ?? 0;
  findings.note(`s, ${name}`, tookMs / 1000);
  findings.note(`others' median ms, ${name}`, at(0.5));
  findings.limit(`others' p99 ms, ${name}`, at(0.99), MOST_LATENCY_MS);
  return tookMs;
}

async function publish(organization: OrganizationClient, from: number, to: number): Promise<void> {
  for (let first = from; first < to; first += BATCH) {
    const events = Array.from({ length: Math.min(BATCH, to - first) }, (_, index) =>
      organization.event({ data: { n: first + index } }),
    );
    await organization.must('POST', '/v1/events/batch', { events });
  }
}

function peakMib({ install }: Trial, service: string): number {
  const status = readFileSync(`/proc/${install.processOf(service).pid ?? 0}/status`, 'latin1');
  return Number(/^VmHWM:\s*(\d+)/m.exec(status)?.[1]) / 1024;
}
