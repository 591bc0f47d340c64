import { readdirSync, readFileSync } from 'node:fs';
import { sum } from '../statistics.ts';

/** /proc counts time in hundredths of a second. */
export const TICK_US = 10_000;

export type Part = 'node' | 'kafka' | 'postgres';

export interface ProcessUse {
  pid: number;
  parentPid: number;
  part: Part;
  /** Includes its children that have ended, so the total of a tree never falls. */
  cpuUs: number;
}

/** A process and all its descendants. */
export function processTree(rootPid: number): ProcessUse[] {
  const all = readdirSync('/proc')
    .filter((name) => /^\d+$/.test(name))
    .map((pid) => readProcessFile(pid, 'stat'))
    .filter((stat) => stat !== '')
    .map(parseStat);
  const tree = all.filter(({ pid }) => pid === rootPid);
  for (const parent of tree) tree.push(...all.filter(({ parentPid }) => parentPid === parent.pid));
  return tree;
}

/** Reads /proc/PID/stat, where the program's name may hold spaces and brackets. */
export function parseStat(stat: string): ProcessUse {
  const nameEnd = stat.lastIndexOf(')');
  const name = stat.slice(stat.indexOf('(') + 1, nameEnd);
  const fields = stat
    .slice(nameEnd + 2)
    .split(' ')
    .map(Number);
  return {
    pid: parseInt(stat),
    parentPid: fields[1] ?? 0,
    part: name === 'java' ? 'kafka' : name === 'postgres' ? 'postgres' : 'node',
    cpuUs: sum(fields.slice(11, 15)) * TICK_US,
  };
}

/** The sum of each one's peak. It errs high, since peaks need not coincide. */
export function peakRssMib(processes: { pid: number }[]): number {
  return residentMib(processes, 'VmHWM');
}

export function rssMib(processes: { pid: number }[]): number {
  return residentMib(processes, 'VmRSS');
}

/** PostgreSQL's shared memory shows in each of its processes, and counts once. */
function residentMib(processes: { pid: number }[], field: string): number {
  const statuses = processes.map(({ pid }) => readProcessFile(pid, 'status'));
  const kibs = (name: string) =>
    statuses.map((status) => Number(new RegExp(`^${name}:\\s*(\\d+)`, 'm').exec(status)?.[1] ?? 0));
  const shared = kibs('RssShmem');
  return (sum(kibs(field)) - sum(shared) + Math.max(0, ...shared)) / 1024;
}

/** Empty when the process has just ended. */
function readProcessFile(pid: number | string, file: string): string {
  try {
    return readFileSync(`/proc/${pid}/${file}`, 'latin1');
  } catch {
    return '';
  }
}
