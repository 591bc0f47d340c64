import { execFileSync } from 'node:child_process';
import { randomInt, randomUUID } from 'node:crypto';
import { closeSync, constants, existsSync, mkdirSync, openSync, readdirSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout } from 'node:timers/promises';

/**
 * @typedef {object} Lock
 * @property {number} fd A child that inherits this holds the lock too, unless it is released.
 * @property {() => void} release
 */

/**
 * Locks `folder` against other processes, or answers undefined when it is still taken after `waitMs`.
 *
 * Node has no flock, and a stored process id may come to mean another process. So a claim is a named pipe that its
 * owner keeps open: the kernel knows whether anyone still does, however the owner ended.
 * @param {string} folder
 * @param {number} waitMs
 * @returns {Promise<Lock | undefined>}
 */
export async function lockFolder(folder, waitMs) {
  const claims = join(folder, '.lock');
  mkdirSync(claims, { recursive: true });
  const deadline = performance.now() + waitMs;
  for (;;) {
    const lock = claim(claims);
    if (lock || performance.now() > deadline) return lock;
    // Two that claim at once both step back, and chance parts them.
    await setTimeout(randomInt(20, 200));
  }
}

/**
 * Whether a living process holds the lock on `folder`. This changes nothing.
 * @param {string} folder
 */
export function isLocked(folder) {
  const claims = join(folder, '.lock');
  return existsSync(claims) && readdirSync(claims).some((name) => isHeld(join(claims, name)));
}

/**
 * @param {string} claims
 * @returns {Lock | undefined}
 */
function claim(claims) {
  const mine = join(claims, randomUUID());
  execFileSync('mkfifo', ['-m', '600', mine]);
  const fd = openPipe(mine, constants.O_RDONLY);
  if (fd === undefined) return undefined;
  const release = () => {
    rmSync(mine, { force: true });
    closeSync(fd);
  };
  const held = readdirSync(claims)
    .map((name) => join(claims, name))
    .filter(keepIfHeld);
  if (held.length === 1 && held[0] === mine) return { fd, release };
  release();
  return undefined;
}

/** @param {string} path */
function keepIfHeld(path) {
  const held = isHeld(path);
  if (!held) rmSync(path, { force: true });
  return held;
}

/** @param {string} path */
function isHeld(path) {
  const fd = openPipe(path, constants.O_WRONLY);
  if (fd !== undefined) closeSync(fd);
  return fd !== undefined;
}

/**
 * Answers undefined when the pipe is gone or, to a writer, when it has no reader.
 * @param {string} path
 * @param {number} mode
 */
function openPipe(path, mode) {
  try {
    return openSync(path, mode | constants.O_NONBLOCK);
  } catch (error) {
    const { code } = /** @type {NodeJS.ErrnoException} */ (error);
    if (code === 'ENXIO' || code === 'ENOENT') return undefined;
    throw error;
  }
}
