import { statSync } from 'node:fs';
import { homedir } from 'node:os';
import { join, resolve } from 'node:path';
import type { Settings } from '@godwit/runtime';

export const ADMIN_KEY_FILE = 'admin-key';

export function dataFolder({ home }: Pick<Settings, 'home'>): string {
  const usual = join(homedir(), process.platform === 'darwin' ? 'Library/Application Support' : '.local/share');
  return resolve(home ?? join(process.env.XDG_DATA_HOME || usual, 'godwit'));
}

/** The data folder of `godwit dev`. */
export function playgroundFolder(folder: string): string {
  return join(folder, 'dev');
}

export function isMine(path: string): boolean {
  const stats = statSync(path, { throwIfNoEntry: false });
  return !stats || stats.uid === process.getuid?.();
}
