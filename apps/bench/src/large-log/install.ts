import type { Options } from '../options.ts';
import type { RunningGodwit } from '../senders/godwit.sender.ts';
import type { Customers } from './customers.ts';
import type { RebuildFigures } from './rebuild.ts';

/** The organization that holds two fifths of the log. */
export const LARGE = 'large';

export interface Install {
  godwit: RunningGodwit;
  home: string;
  customers: Customers;
  options: Options;
  signal: AbortSignal;
}

/** What the measurements need to know of a filled log. It is kept beside the data. */
export interface Contents {
  attempts: number;
  customersPort: number;
  /** The ids of the large organization's endpoints, by their part in the story. */
  endpoints: Record<'busy' | 'broken' | 'paused' | 'slow' | 'ordinary', string>;
  /** The oldest event of the busy endpoint. */
  firstEventId: string;
  /** When a tenth of the log was written: nine tenths of each list come before it. */
  deepTime: string;
  rebuildAtATenth: RebuildFigures;
}
