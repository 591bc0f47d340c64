import { chmodSync, mkdirSync, readdirSync, statSync } from 'node:fs';
import { homedir } from 'node:os';
import { join, resolve } from 'node:path';
import { lockFolder } from '@godwit/launcher';
import { describeError, StartupError, type Settings } from '@godwit/runtime';

/** Covers a Godwit that was killed a moment ago. */
const LOCK_WAIT_MS = 1500;

export function dataFolder({ home }: Settings): string {
  const usual = join(homedir(), process.platform === 'darwin' ? 'Library/Application Support' : '.local/share');
  return resolve(home ?? join(process.env.XDG_DATA_HOME || usual, 'godwit'));
}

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

function isMine(path: string): boolean {
  const stats = statSync(path, { throwIfNoEntry: false });
  return !stats || stats.uid === process.getuid?.();
}
