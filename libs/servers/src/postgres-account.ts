import { execFileSync, spawnSync } from 'node:child_process';
import { statSync } from 'node:fs';
import { StartupError } from '@godwit/runtime/startup-error';

export interface Account {
  uid: number;
  gid: number;
}

/** PostgreSQL refuses to run as root. Answers who runs it instead, or undefined when this user can. */
export function postgresAccount(): Account | undefined {
  if (process.getuid?.() !== 0) return undefined;
  for (const name of process.platform === 'linux' ? ['postgres', 'nobody'] : []) {
    const [uid, gid] = ['-u', '-g'].map((flag) => Number(spawnSync('id', [flag, name], { encoding: 'utf8' }).stdout));
    if (uid && gid) return { uid, gid };
  }
  throw new StartupError(
    'PostgreSQL cannot run as root here: start Godwit as another user, or set GODWIT_DATABASE_URL.',
  );
}

/** Also mends the owner of data that root restored from a backup. */
export function handOver(path: string, account: Account | undefined): void {
  if (account && statSync(path).uid !== account.uid)
    execFileSync('chown', ['-R', `${account.uid}:${account.gid}`, path]);
}
