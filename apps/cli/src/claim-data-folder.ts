import { chmodSync, mkdirSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { lockFolder } from '@godwit/launcher';
import { describeError, StartupError } from '@godwit/runtime';
import { isMine } from './data-folder.ts';

/** Covers a Godwit that was killed a moment ago. */
const LOCK_WAIT_MS = 1500;

/** Makes the folder if need be, and keeps every other Godwit out of it until this process ends. */
export async function claimDataFolder(folder: string): Promise<void> {
  try {
    mkdirSync(folder, { recursive: true, mode: 0o700 });
    // A folder with other things in it keeps its mode. What Godwit puts there is private in itself.
    if (readdirSync(folder).length === 0 && isMine(folder)) chmodSync(folder, 0o700);
    if (!isMine(join(folder, '.lock')))
      throw new StartupError(`${folder} holds another user's Godwit: start as that user, or set GODWIT_HOME.`);
    if (!(await lockFolder(folder, LOCK_WAIT_MS)))
      throw new StartupError(`Godwit is already running on ${folder}: stop it, or set GODWIT_HOME to another folder.`);
  } catch (error) {
    if (error instanceof StartupError) throw error;
    throw new StartupError(`Cannot use ${folder} (${describeError(error)}): set GODWIT_HOME to a folder of your own.`);
  }
}
