import { align, format } from '../report.ts';
import { percentile } from '../statistics.ts';
import type { Contents, Install } from './install.ts';
import { probesOf } from './probes.ts';

const SAMPLES = 100;
const WARM_UP_ROUNDS = 3;
const TARGET_MS = 50;

/** One call at a time, each kind in turn, so that a slow moment of the machine falls on all alike. */
export async function measureReads(install: Install, contents: Contents): Promise<string> {
  const probes = (await probesOf(install, contents)).map((probe) => ({ ...probe, rows: '', timesMs: [] as number[] }));
  for (let round = -WARM_UP_ROUNDS; round < SAMPLES; round++) {
    for (const probe of probes) {
      const startMs = performance.now();
      const answer = await install.godwit.api.call('GET', probe.path, undefined, probe.organization);
      if (round >= 0) probe.timesMs.push(performance.now() - startMs);
      else probe.rows = format((JSON.parse(answer) as { data?: unknown[] }).data?.length);
    }
  }
  const results = probes
    .map((probe) => ({ ...probe, p99Ms: percentile(probe.timesMs, 99) ?? 0 }))
    .sort((a, b) => b.p99Ms - a.p99Ms);
  const table = align([
    ['read, the worst first', 'rows', 'p50 ms', 'p99 ms'],
    ...results.map(({ name, rows, timesMs, p99Ms }) => [
      name,
      rows,
      format(percentile(timesMs, 50), 1),
      format(p99Ms, 1),
    ]),
  ]);
  const inTime = results.filter(({ p99Ms }) => p99Ms <= TARGET_MS);
  return `${table}\n${inTime.length} of ${results.length} are within ${TARGET_MS} ms at p99.`;
}
