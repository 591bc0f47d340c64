import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtemp, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { fileURLToPath } from 'node:url';
import type { Tally } from './load/tally.ts';
import { LOOPBACK } from './loopback.ts';
import { peakRssMib } from './machine/processes.ts';
import { measure } from './measure.ts';
import type { Options } from './options.ts';
import { align, format } from './report.ts';
import { batch } from './scenarios.ts';
import { CLI, godwit, type RunningGodwit } from './senders/godwit.sender.ts';
import { eventJson } from './senders/rest-api.ts';
import { mean } from './statistics.ts';
import { runTrial, settle, type Trial } from './trial.ts';
import { cameTrue } from './waiting.ts';

const WARM_UP_EVENTS = 30_000;
const FILE_EVENTS = [50_000, 200_000];
const LINES_PER_WRITE = 1000;
const MEMORY_POLL_MS = 50;
const DRAIN_WITHIN_MS = 60_000;

interface Run {
  load: string;
  events?: number;
  deliveriesPerSecond: number;
  commandPeakRssMib?: number;
}

/** `godwit publish` from files of two sizes, beside the batch scenario. Each gets a fresh Godwit in every round. */
export async function compareCliPublish(options: Options, signal: AbortSignal): Promise<string> {
  const rounds: Run[][] = [];
  while (rounds.length < options.rounds) {
    console.error(`Round ${rounds.length + 1} of ${options.rounds}`);
    const settings = { warmUpSeconds: options.warmUp, windowSeconds: options.duration };
    const { deliveriesPerSecond } = await measure(godwit, batch, settings, signal);
    const runs: Run[] = [{ load: batch.name, deliveriesPerSecond }];
    await runTrial(godwit, batch, signal, async (trial) => {
      await publishFile(trial, WARM_UP_EVENTS);
      for (const events of FILE_EVENTS) runs.push(await publishFile(trial, events));
    });
    rounds.push(runs);
  }
  return options.json ? JSON.stringify(rounds, undefined, 2) : table(rounds);
}

/** Timed from the start of the command to the last delivery. */
async function publishFile(trial: Trial<RunningGodwit>, events: number): Promise<Run> {
  const { running, tally, signal } = trial;
  await using cleanUp = new AsyncDisposableStack();
  const folder = cleanUp.adopt(await mkdtemp(join(tmpdir(), 'godwit-bench-')), (made) => rm(made, { recursive: true }));
  const file = join(folder, 'events.jsonl');
  await writeFile(file, linesOf(tally, events), { flush: true, signal });

  const startedAtMs = performance.now();
  const command = spawn(process.execPath, [fileURLToPath(CLI), 'publish', file], {
    env: { GODWIT_URL: `http://${LOOPBACK}:${running.port}`, GODWIT_API_KEY: running.adminKey },
    stdio: ['ignore', 'ignore', 'pipe'],
    signal,
  });
  let commandPeakRssMib = 0;
  const noteMemory = () => (commandPeakRssMib = Math.max(commandPeakRssMib, peakRssMib([{ pid: command.pid ?? 0 }])));
  cleanUp.adopt(setInterval(noteMemory, MEMORY_POLL_MS), clearInterval);
  const [complaint] = await Promise.all([text(command.stderr), once(command, 'exit')]);
  if (command.exitCode !== 0) throw new Error(`godwit publish failed:\n${complaint}`);
  if (!(await cameTrue(() => tally.owed === 0, DRAIN_WITHIN_MS, signal)))
    throw new Error(`${tally.owed} deliveries had not arrived ${DRAIN_WITHIN_MS / 1000} s after the command ended.`);

  const deliveriesPerSecond = (events * 1000) / (performance.now() - startedAtMs);
  await settle(trial);
  return { load: 'godwit publish', events, deliveriesPerSecond, commandPeakRssMib };
}

function* linesOf(tally: Tally, events: number): Generator<string> {
  for (let left = events; left > 0; left -= LINES_PER_WRITE) {
    yield Array.from({ length: Math.min(left, LINES_PER_WRITE) }, () => `${eventJson(tally.publish())}\n`).join('');
  }
}

/** Rates are means over the rounds; memory is the highest. */
function table(rounds: Run[][]): string {
  const across = (row: number) => rounds.map((runs) => runs[row] as Run);
  const rate = (row: number) => mean(across(row).map((run) => run.deliveriesPerSecond)) ?? 0;
  const rows = (rounds[0] ?? []).map(({ load, events }, row) => [
    load,
    format(events),
    format(rate(row)),
    format(rate(row) / rate(0), 2),
    format(events && Math.max(...across(row).map((run) => run.commandPeakRssMib ?? 0))),
  ]);
  return align([['load', 'events', 'deliveries/s', 'of batch', 'command MiB'], ...rows]);
}
