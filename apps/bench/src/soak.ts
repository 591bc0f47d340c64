import type { Endpoint } from './load/tally.ts';
import { totalUs } from './machine/cpu.ts';
import { rssMib } from './machine/processes.ts';
import type { Options } from './options.ts';
import { align, format } from './report.ts';
import type { Scenario } from './scenarios.ts';
import { godwit, loggedAttempts, type RunningGodwit } from './senders/godwit.sender.ts';
import { organizationId } from './senders/rest-api.ts';
import { percentile } from './statistics.ts';
import { applyLoad, runTrial, settle, type Trial } from './trial.ts';
import { cameTrue, sleep } from './waiting.ts';

const PERIODS = 10;
const READS = 11;
const LOGGED_WITHIN_MS = 60_000;

/** One scenario flat out for a long time, in ten periods. It fails unless the log counts every delivery in the end. */
export function soak(options: Options, minutes: number, interrupted: AbortSignal): Promise<string> {
  return runTrial(godwit, options.scenarios[0] as Scenario, interrupted, async (trial) => {
    const { running, tally, signal } = trial;
    tally.keepsIds = false;
    const rows: Record<string, string>[] = [];
    await applyLoad(trial, async () => {
      while (rows.length < PERIODS) {
        const row = await period(trial, (minutes * 60_000) / PERIODS);
        console.error(Object.values(row).join('  '));
        rows.push(row);
      }
    });
    await settle(trial);
    if (!(await cameTrue(async () => (await loggedAttempts(running)) >= tally.delivered, LOGGED_WITHIN_MS, signal)))
      throw new Error(`The log does not count all ${tally.delivered} deliveries.`);
    const reads = Object.entries(await timeReads(trial)).map(([name, ms]) => [name, format(ms, 1)]);
    return [
      align([Object.keys(rows[0] ?? {}), ...rows.map((row) => Object.values(row))]),
      align([[`read, with ${format(tally.delivered)} attempts and no load`, 'median ms'], ...reads]),
      `${format(tally.repeats)} repeats`,
    ].join('\n\n');
  });
}

async function period({ running, tally, signal }: Trial<RunningGodwit>, ms: number): Promise<Record<string, string>> {
  const before = { atMs: performance.now(), delivered: tally.delivered, cpuUs: totalUs(running.tree()) };
  await sleep(ms, signal);
  const [tree, delivered] = [running.tree(), tally.delivered - before.delivered];
  const perSecond = (delivered * 1000) / (performance.now() - before.atMs);
  const { services } = await running.api.json<{ services: { name: string; lag: number | null }[] }>(
    'GET',
    '/v1/status',
  );
  return {
    deliveries: format(tally.delivered),
    'a second': format(perSecond),
    'CPU µs': format((totalUs(tree) - before.cpuUs) / delivered),
    'Node MiB': format(rssMib(tree.filter(({ part }) => part === 'node'))),
    'stack MiB': format(rssMib(tree)),
    "ledger's lag, records": format(services.find(({ name }) => name === 'attempt-ledger')?.lag ?? undefined),
    'not yet counted': format(tally.delivered - (await loggedAttempts(running))),
  };
}

async function timeReads({ running, endpoints }: Trial<RunningGodwit>): Promise<Record<string, number | undefined>> {
  const [id, { organization }] = [...endpoints][0] as [string, Endpoint];
  const get = (path: string) =>
    running.api.json<{ data: { id: string }[] }>('GET', path, undefined, organizationId(organization));
  const [event] = (await get('/v1/events?limit=1')).data;
  const paths = {
    attempts: `/v1/webhooks/${id}/attempts?limit=100`,
    'failed attempts': `/v1/webhooks/${id}/attempts?limit=100&status=failed`,
    statistics: `/v1/webhooks/${id}/stats`,
    events: '/v1/events?limit=100',
    'events of an endpoint': `/v1/events?limit=100&webhook_id=${id}`,
    'one event': `/v1/events/${event?.id ?? ''}`,
  };
  const medians: Record<string, number | undefined> = {};
  for (const [name, path] of Object.entries(paths)) {
    const timesMs = [];
    while (timesMs.length < READS) {
      const startedAtMs = performance.now();
      await get(path);
      timesMs.push(performance.now() - startedAtMs);
    }
    medians[name] = percentile(timesMs, 50);
  }
  return medians;
}
