import { existsSync, readFileSync } from 'node:fs';
import { rename, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { isLocked, lockFolder } from '@godwit/launcher';
import { isMine } from './data-folder.ts';

export type Variables = Record<string, string | undefined>;

/** What `up` and `dev` leave in the data folder, for the commands that run beside them. */
export interface LastStart {
  given: Variables;
  /** What leads to the install's own servers for as long as it runs. */
  servers: Variables;
  gateway: { url: string; keepsAdminKey: boolean };
}

const FILE = 'last-start.json';
/** Locked for exactly as long as the gateway holds its port. The data folder's own lock begins sooner and ends later. */
const SERVING = 'serving';

export function readLastStart(folder: string): LastStart | undefined {
  const path = join(folder, FILE);
  return existsSync(path) ? (JSON.parse(readFileSync(path, 'utf8')) as LastStart) : undefined;
}

export async function noteStart(folder: string, start: LastStart): Promise<void> {
  const draft = join(folder, `${FILE}.draft`);
  await writeFile(draft, JSON.stringify(start), { mode: 0o600, flush: true });
  await rename(draft, join(folder, FILE));
}

/** Call it once the gateway listens, so that it is undone before the gateway stops. */
export async function noteServing(folder: string, onStop: AsyncDisposableStack): Promise<void> {
  const lock = await lockFolder(join(folder, SERVING), Infinity);
  onStop.defer(() => lock?.release());
}

/** The gateway of this user's install on `folder`, only while that is who listens at its address. */
export function servingGateway(folder: string): LastStart['gateway'] | undefined {
  const serving = join(folder, SERVING);
  return isMine(serving) && isMine(join(folder, FILE)) && isLocked(serving)
    ? readLastStart(folder)?.gateway
    : undefined;
}
