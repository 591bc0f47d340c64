import { lockFolder } from '@godwit/launcher';
import { readSettings, StartupError, type Settings } from '@godwit/runtime';
import { dataFolder } from './data-folder.ts';
import { readLastStart, type Variables } from './last-start.ts';
import { startOwnServers } from './own-servers.ts';

/** What a repair has to share with the install: its servers, and the durations that shape its health. */
const NEEDED = /^GODWIT_(DATABASE_URL|KAFKA_\w+|PAUSE_AFTER|NOTICE_INTERVAL)$/;

/** The settings for a command that repairs an install. Starts the install's own servers if they are not running. */
export async function reachInstall(asked: Settings, env: Variables, onStop: AsyncDisposableStack): Promise<Settings> {
  const folder = dataFolder(asked);
  const last = readLastStart(folder);
  if (!last || (asked.databaseUrl && asked.databaseUrl !== last.given.GODWIT_DATABASE_URL?.trim())) {
    if (asked.databaseUrl) return asked;
    throw new StartupError(`No Godwit has run on ${folder}: set GODWIT_HOME, or give the settings of your cluster.`);
  }
  const given = { ...last.given, ...neededForRepair(env) };
  const stopped = await lockFolder(folder, 0);
  const servers = stopped ? await startOwnServers(folder, readSettings(given), onStop) : last.servers;
  return readSettings({ ...given, ...servers });
}

export function neededForRepair(env: Variables): Variables {
  return Object.fromEntries(Object.entries(env).filter(([name, value]) => NEEDED.test(name) && value?.trim()));
}
