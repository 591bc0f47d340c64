import { appendFileSync, renameSync, statSync } from 'node:fs';

const MOST_BYTES = 4 * 1024 * 1024;

/** Appends to the log at `path`, of which one full predecessor is kept. */
export function appendToLog(path: string, text: string): void {
  try {
    appendFileSync(path, text, { mode: 0o600 });
    if (statSync(path).size > MOST_BYTES) renameSync(path, `${path}.1`);
  } catch {
    // A full disk must not end Godwit just because a server complains about it.
  }
}
