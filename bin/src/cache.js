import { existsSync, mkdirSync, rmSync, writeFileSync } from 'node:fs';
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
  try {
    mkdirSync(cache, { recursive: true });
    const lock = await waitForLock(`${folder}.download`);
    try {
      if (isInstalled(folder)) return folder;
      rmSync(folder, { recursive: true, force: true });
      await install(folder);
      writeFileSync(join(folder, '.complete'), '');
      return folder;
    } finally {
      lock?.release();
    }
  } catch (error) {
    const { code, syscall } = /** @type {NodeJS.ErrnoException} */ (error);
    if (!code || !syscall) throw error;
    throw new SetupError(
      `Cannot write to ${cache} (${code}): make it writable, or set XDG_CACHE_HOME to a folder that is.`,
    );
  }
}

/** @param {string} folder */
export function isInstalled(folder) {
  return existsSync(join(folder, '.complete'));
}

/** @param {string} folder */
export async function waitForLock(folder) {
  const lock = await lockFolder(folder, 1000);
  if (lock) return lock;
  console.error(`Waiting for another Godwit to finish setting up ${dirname(folder)}…`);
  return lockFolder(folder, Infinity);
}
