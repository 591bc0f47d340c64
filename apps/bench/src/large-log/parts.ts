import type { Contents, Install } from './install.ts';
import { measurePublishing } from './publishing.ts';
import { measureReads } from './reads.ts';
import { measureRebuild } from './rebuild.ts';
import { measureReplay } from './replay.ts';
import { measureViews } from './views.ts';

/** One measurement on the large log. It answers a table. */
export interface Part {
  name: string;
  measure(install: Install, contents: Contents): Promise<string>;
}

export const parts: Part[] = [
  { name: 'reads', measure: measureReads },
  { name: 'dashboard', measure: measureViews },
  { name: 'publishing', measure: measurePublishing },
  { name: 'replay', measure: measureReplay },
  { name: 'rebuild', measure: measureRebuild },
];
