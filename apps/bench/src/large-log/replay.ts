import { untilQuiet } from '../machine/cpu.ts';
import { measure } from '../measure.ts';
import { align, format } from '../report.ts';
import { single } from '../scenarios.ts';
import { godwit as freshGodwit } from '../senders/godwit.sender.ts';
import { cameTrue } from '../waiting.ts';
import { LARGE, type Contents, type Install } from './install.ts';
import { failingEvent, publishAll } from './traffic.ts';

const EVENTS_PER_BATCH = 100;
const MOST_EVENTS = 10_000;
const DONE_WITHIN_MS = 120_000;

/** It makes an outage of its own to replay, so that a kept log still has its failed events afterwards. */
export async function measureReplay(install: Install, { attempts, endpoints }: Contents): Promise<string> {
  const { godwit, customers, options, signal } = install;
  const count = Math.min(attempts / 100, MOST_EVENTS);
  const since = new Date().toISOString();
  const batch = Array.from({ length: EVENTS_PER_BATCH }, (_, number) => failingEvent(number));
  await publishAll(install, Array<typeof batch>(count / EVENTS_PER_BATCH).fill(batch));
  await untilQuiet(() => godwit.process.tree(), signal);

  const path = `/v1/webhooks/${endpoints.broken}`;
  const arrivalsMs: number[] = [];
  const askedMs = performance.now();
  customers.whileRepaired = () => arrivalsMs.push(performance.now() - askedMs);
  await godwit.api.call('POST', `${path}/replay`, { since }, LARGE);
  const reported = async (): Promise<boolean> => {
    const { data } = await godwit.api.json<{ data: { delivered: number }[] }>(
      'GET',
      `${path}/replays`,
      undefined,
      LARGE,
    );
    return data[0]?.delivered === count;
  };
  if (!(await cameTrue(() => arrivalsMs.length >= count && reported(), DONE_WITHIN_MS, signal)))
    throw new Error(`The replay did not finish: ${arrivalsMs.length} of ${count} events arrived.`);
  customers.whileRepaired = undefined;
  await untilQuiet(() => godwit.process.tree(), signal);

  const rate = (count * 1000) / Math.max(...arrivalsMs);
  const timing = { warmUpSeconds: options.warmUp, windowSeconds: options.duration };
  const { deliveriesPerSecond } = await measure(freshGodwit, single, timing, signal);
  return align([
    ['replay', 'first request ms', 'deliveries/s', 'single', 'of single'],
    [
      `${format(count)} events`,
      format(arrivalsMs[0]),
      format(rate),
      format(deliveriesPerSecond),
      format(rate / deliveriesPerSecond, 2),
    ],
  ]);
}
