import { existsSync } from 'node:fs';
import { readFile, rename, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { lockFolder } from '@godwit/launcher';
import { readSettings, StartupError, type Settings } from '@godwit/runtime';
import { dataFolder } from './data-folder.ts';
import { startOwnServers } from './own-servers.ts';

type Variables = Record<string, string | undefined>;

interface LastStart {
  given: Variables;
  /** What leads to the install's own servers for as long as it runs. */
  servers: Variables;
}

const FILE = 'last-start.json';
/** What a repair has to share with the install: its servers, and the durations that shape its topics and its health. */
const NEEDED = /^GODWIT_(DATABASE_URL|KAFKA_\w+|PARTITIONS|RETENTION|PAUSE_AFTER|NOTICE_INTERVAL)$/;

/** The settings for a command that repairs an install. Starts the install's own servers if they are not running. */
export async function reachInstall(asked: Settings, env: Variables, onStop: AsyncDisposableStack): Promise<Settings> {
  const folder = dataFolder(asked);
  const path = join(folder, FILE);
  const last = existsSync(path) ? (JSON.parse(await readFile(path, 'utf8')) as LastStart) : undefined;
  if (!last || (asked.databaseUrl && asked.databaseUrl !== last.given.GODWIT_DATABASE_URL?.trim())) {
    if (asked.databaseUrl) return asked;
    throw new StartupError(`No Godwit has run on ${folder}: set GODWIT_HOME, or give the settings of your cluster.`);
  }
  const given = { ...last.given, ...needed(env) };
  const stopped = await lockFolder(folder, 0);
  const servers = stopped ? await startOwnServers(folder, readSettings(given), onStop) : last.servers;
  return readSettings({ ...given, ...servers });
}

export async function noteStart(folder: string, env: Variables, servers: Variables): Promise<void> {
  const draft = join(folder, `${FILE}.draft`);
  await writeFile(draft, JSON.stringify({ given: needed(env), servers } satisfies LastStart), {
    mode: 0o600,
    flush: true,
  });
  await rename(draft, join(folder, FILE));
}

function needed(env: Variables): Variables {
  return Object.fromEntries(Object.entries(env).filter(([name, value]) => NEEDED.test(name) && value?.trim()));
}
