import { existsSync } from 'node:fs';
import { mkdir, readFile, rm } from 'node:fs/promises';
import { join } from 'node:path';
import { findPostgres } from '@godwit/launcher';
import { StartupError } from '@godwit/runtime/startup-error';
import { freePort } from './free-port.ts';
import { handOver, postgresAccount } from './postgres-account.ts';
import { createOnce, keptSecret } from './private-files.ts';
import { Server } from './server.ts';
import { FIRST_OPENED_FD, TetheredProcess, type Command } from './tethered-process.ts';

const USERNAME = 'godwit';

const CONFIG = {
  listen_addresses: '127.0.0.1',
  unix_socket_directories: '',
  max_connections: 300,
  shared_buffers: '128MB',
  max_wal_size: '2GB',
  jit: 'off',
  // A failed statement and its details may hold users' data.
  log_min_error_statement: 'panic',
  log_error_verbosity: 'terse',
  log_checkpoints: 'off',
};

/** A PostgreSQL, not yet started, that keeps its data in `folder`. Whatever is missing is installed or made. */
export async function preparePostgres(folder: string): Promise<Server> {
  const [data, passwordFile] = [join(folder, 'data'), join(folder, 'password')];
  if (existsSync(data) && !existsSync(passwordFile))
    throw new StartupError(
      `${data} has no password file beside it: restore that, or set GODWIT_HOME to another folder.`,
    );
  const account = postgresAccount();
  const programs = await findPostgres(await majorVersionOf(data), account);
  await mkdir(folder, { recursive: true, mode: 0o700 });
  const password = await keptSecret(passwordFile);

  // Another account cannot walk down through root's private folders, but Linux lets it use what root opened for it.
  const command = (program: string, paths: Record<string, string>, args: string[]): Command => ({
    name: 'PostgreSQL',
    folder,
    cwd: '/',
    program: join(programs, program),
    args: [
      ...Object.entries(paths).flatMap(([flag, path], i) => [
        flag,
        account ? `/proc/self/fd/${FIRST_OPENED_FD + i}` : path,
      ]),
      ...args,
    ],
    env: { LC_ALL: 'C' },
    account,
    opened: Object.values(paths),
    abortSignal: 'SIGQUIT',
  });

  await createOnce(data, async (draft) => {
    await mkdir(draft, { mode: 0o700 });
    for (const path of [draft, passwordFile]) handOver(path, account);
    const options = [`--username=${USERNAME}`, '--auth=scram-sha-256', '--encoding=UTF8', '--locale=C'];
    await TetheredProcess.run(command('initdb', { '-D': draft, '--pwfile': passwordFile }, options));
  });
  handOver(data, account);

  const port = await freePort();
  const options = Object.entries({ ...CONFIG, port }).map(([name, value]) => `--${name}=${value}`);
  return new Server(
    {
      ...command('postgres', { '-D': data }, options),
      // The lock proves that this file is stale. PostgreSQL would believe it if its process id were in use again.
      beforeStart: () => rm(join(data, 'postmaster.pid'), { force: true }),
      readyText: 'ready to accept connections',
      stopSignal: 'SIGINT',
    },
    { GODWIT_DATABASE_URL: `postgres://${USERNAME}:${password}@127.0.0.1:${port}/postgres` },
  );
}

async function majorVersionOf(data: string): Promise<number | undefined> {
  const file = join(data, 'PG_VERSION');
  return existsSync(file) ? Number(await readFile(file, 'utf8')) : undefined;
}
