import { existsSync, rmSync, writeFileSync } from 'node:fs';
import { homedir } from 'node:os';
import { dirname, join } from 'node:path';
import { lockFolder } from './lock.js';
import { SetupError } from './setup-error.js';

/** Where downloaded tools are kept, for all of this user's installs. */
export function userCache() {
  const usual = join(homedir(), process.platform === 'darwin' ? 'Library/Caches' : '.cache');
  return join(process.env.XDG_CACHE_HOME || usual, 'godwit');
}

/**
 * Has `install` make the folder `name` in the cache, unless that was done before, and answers its path.
 *
 * A conda environment cannot be moved, so it is made in place and counts only once it is marked as complete.
 * @param {string} name
 * @param {(folder: string) => Promise<void>} install
 * @param {string} [cache]
 */
export async function installOnce(name, install, cache = userCache()) {
  const folder = join(cache, name);
  if (isInstalled(folder)) return folder;
  await whileSettingUp(
    `${folder}.download`,
    'make it writable, or set XDG_CACHE_HOME to a folder that is',
    async () => {
      if (isInstalled(folder)) return;
      rmSync(folder, { recursive: true, force: true });
      await install(folder);
      writeFileSync(join(folder, '.complete'), '');
    },
  );
  return folder;
}

/** @param {string} folder */
export function isInstalled(folder) {
  return existsSync(join(folder, '.complete'));
}

/**
 * Runs `work` while no other process does, under a lock in the folder `locked`.
 * @param {string} locked
 * @param {string} advice What to do if that folder cannot be written.
 * @param {() => Promise<void>} work
 */
export async function whileSettingUp(locked, advice, work) {
  let lock = await lockFolder(locked, 1000).catch((/** @type {unknown} */ error) => {
    throw new SetupError(`Cannot write to ${dirname(locked)} (${String(error)}): ${advice}.`);
  });
  if (!lock) console.error(`Waiting for another Godwit to finish setting up ${dirname(locked)}…`);
  lock ??= await lockFolder(locked, Infinity);
  await work().finally(lock?.release);
}
