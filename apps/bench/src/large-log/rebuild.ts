import { execFile } from 'node:child_process';
import { fileURLToPath } from 'node:url';
import { promisify } from 'node:util';
import { peakRssMib, processTree } from '../machine/processes.ts';
import { align, format } from '../report.ts';
import { CLI, environmentFor } from '../senders/godwit.sender.ts';
import type { Contents, Install } from './install.ts';

const MEMORY_POLL_MS = 20;
const DONE_WITHIN_MS = 300_000;

export interface RebuildFigures {
  facts: number;
  seconds: number;
  peakRssMib: number;
}

export async function measureRebuild(install: Install, { rebuildAtATenth }: Contents): Promise<string> {
  const rows = Object.entries({ 'a tenth, while filling': rebuildAtATenth, whole: await timeRebuild(install) });
  return align([
    ['health rebuild', 'attempts and changes', 'seconds', 'peak MiB'],
    ...rows.map(([name, { facts, seconds, peakRssMib }]) => [
      name,
      format(facts),
      format(seconds, 1),
      format(peakRssMib),
    ]),
  ]);
}

/** The whole command, from its start to its exit, beside the running install. */
export async function timeRebuild({ home, signal }: Install): Promise<RebuildFigures> {
  const startMs = performance.now();
  const rebuilding = promisify(execFile)(process.execPath, [fileURLToPath(CLI), 'health', 'rebuild'], {
    env: environmentFor(home),
    timeout: DONE_WITHIN_MS,
    signal,
  });
  const tree = processTree(rebuilding.child.pid ?? -1);
  let peak = 0;
  const poll = setInterval(() => (peak = Math.max(peak, peakRssMib(tree))), MEMORY_POLL_MS);
  const { stdout } = await rebuilding.finally(() => clearInterval(poll));
  return {
    facts: Number(/read: (\d+)/.exec(stdout)?.[1]),
    seconds: (performance.now() - startMs) / 1000,
    peakRssMib: peak,
  };
}
