import type { Chance } from './chance.ts';
import type { Findings } from './findings.ts';
import type { Install, Layout } from './install.ts';
import type { Traffic } from './traffic.ts';

/** One way of hurting an install while traffic runs through it. It leaves the install whole again. */
export interface Fault {
  layout: Layout;
  /** What it may cost: no repeat; repeats of requests in flight; or those, but only unlogged and within a budget. */
  repeats: 'none' | 'in flight' | 'after a crash';
  inject(trial: Trial): Promise<void>;
}

export interface Trial {
  install: Install;
  traffic: Traffic;
  findings: Findings;
  chance: Chance;
  sizes: Sizes;
}

export interface Sizes {
  kills: number;
  backlog: number;
}
