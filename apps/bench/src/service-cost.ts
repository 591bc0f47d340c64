import { readdirSync, statSync } from 'node:fs';
import { join } from 'node:path';
import pg from 'pg';
import { totalUs } from './machine/cpu.ts';
import { peakRssMib } from './machine/processes.ts';
import { warmUp } from './measure.ts';
import type { Options } from './options.ts';
import { align, format } from './report.ts';
import { single } from './scenarios.ts';
import { startApart, type RunningApart } from './senders/apart.sender.ts';
import { applyLoad, runTrial, settle } from './trial.ts';
import { sleep } from './waiting.ts';

/** Enough organizations for their hashes to spread over the partitions. */
const scenario = { ...single, organizations: 200 };

/** What each service, and each server, spends on a delivery when every service has a process of its own. */
export function measureServiceCost(options: Options, interrupted: AbortSignal): Promise<string> {
  const sender = { start: (_: unknown, signal: AbortSignal) => startApart(options.dispatchers, signal) };
  return runTrial(sender, scenario, interrupted, async (trial) => {
    const { running, tally, signal } = trial;
    await warmUp(trial, options.warmUp);
    const parts = [
      ...running.services.map(({ name, process }) => ({ name, tree: () => process.tree() })),
      ...['kafka', 'postgres'].map((name) => ({
        name,
        tree: () => running.tree().filter(({ part }) => part === name),
      })),
    ];
    const read = async () => ({
      deliveries: tally.delivered,
      cpuUs: parts.map(({ tree }) => totalUs(tree())),
      bytes: new Map([...topicBytes(running), ...(await schemaBytes(running))]),
    });
    const before = await read();
    const rate = await applyLoad(trial, () => sleep((options.duration ?? single.windowSeconds) * 1000, signal));
    await settle(trial);
    const after = await read();
    const each = (total = 0, earlier = 0) => format((total - earlier) / (after.deliveries - before.deliveries));

    const cpu = parts.map(({ name, tree }, index) => [
      name,
      each(after.cpuUs[index], before.cpuUs[index]),
      format(peakRssMib(tree())),
    ]);
    const disk = [...after.bytes].map(([name, bytes]) => [name, each(bytes, before.bytes.get(name))]);
    return [
      `${format(rate)} deliveries a second`,
      align([['process', 'CPU µs a delivery', 'peak MiB'], ...cpu]),
      align([['store', 'bytes a delivery'], ...disk]),
    ].join('\n\n');
  });
}

function topicBytes({ home }: RunningApart): Map<string, number> {
  const data = join(home, 'kafka', 'data');
  const bytes = new Map<string, number>();
  for (const file of readdirSync(data, { recursive: true, encoding: 'utf8' })) {
    const topic = /^(godwit\.[a-z.]+)-\d+\/\d+\.log$/.exec(file)?.[1];
    if (topic) bytes.set(topic, (bytes.get(topic) ?? 0) + statSync(join(data, file)).size);
  }
  return bytes;
}

async function schemaBytes({ databaseUrl }: RunningApart): Promise<Map<string, number>> {
  const client = new pg.Client(databaseUrl);
  await client.connect();
  const { rows } = await client
    .query<{ name: string; bytes: number }>(
      `SELECT 'schema ' || schemaname AS name, sum(pg_total_relation_size(relid))::float8 AS bytes
       FROM pg_stat_user_tables GROUP BY 1 ORDER BY 1`,
    )
    .finally(() => client.end());
  return new Map(rows.map(({ name, bytes }) => [name, bytes]));
}
