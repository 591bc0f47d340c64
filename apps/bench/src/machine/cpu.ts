import { readFileSync } from 'node:fs';
import { sum } from '../statistics.ts';
import { sleep } from '../waiting.ts';
import { TICK_US, type Part, type ProcessUse } from './processes.ts';

const QUIET_FOR_MS = 500;
const QUIET_SHARE_OF_A_CORE = 0.15;
const QUIET_WITHIN_MS = 30_000;

/** `machine` is everything but the generator; the parts are the sender's own processes. */
export type CpuUs = Record<'machine' | 'generator' | Part, number>;

/** Running totals. Only the difference between two readings means anything. */
export function readCpuUs(tree: ProcessUse[]): CpuUs {
  const { user, system } = process.cpuUsage();
  const { cores, unusedUs } = parseMachineStat(readFileSync('/proc/stat', 'latin1'));
  const partUs = (part: Part): number => totalUs(tree.filter((use) => use.part === part));
  return {
    // The kernel times idleness exactly but only samples busy time, which misses the short bursts of a light load.
    machine: cores * performance.now() * 1000 - unusedUs - user - system,
    generator: user + system,
    node: partUs('node'),
    kafka: partUs('kafka'),
    postgres: partUs('postgres'),
  };
}

/** Reads /proc/stat. Time is unused when a core is idle, waits for a disk, or is taken by the hypervisor. */
export function parseMachineStat(stat: string): { cores: number; unusedUs: number } {
  const [, , , , idle = 0, ioWait = 0, , , stolen = 0] = stat.split(/\s+/).map(Number);
  return { cores: stat.match(/^cpu\d/gm)?.length ?? 0, unusedUs: (idle + ioWait + stolen) * TICK_US };
}

/** Without any process to watch, it watches the whole machine. */
export async function untilQuiet(tree: () => ProcessUse[], signal: AbortSignal): Promise<void> {
  const usedUs = (processes = tree()) => (processes.length > 0 ? totalUs(processes) : readCpuUs([]).machine);
  for (let waitedMs = 0; waitedMs < QUIET_WITHIN_MS; waitedMs += QUIET_FOR_MS) {
    const beforeUs = usedUs();
    await sleep(QUIET_FOR_MS, signal);
    if (usedUs() - beforeUs <= QUIET_FOR_MS * 1000 * QUIET_SHARE_OF_A_CORE) return;
  }
  throw new Error(`The sender was still busy ${QUIET_WITHIN_MS / 1000} s after its last delivery.`);
}

export function totalUs(processes: ProcessUse[]): number {
  return sum(processes.map(({ cpuUs }) => cpuUs));
}
