import { join } from 'node:path';
import { localUrl, log, readSettings, required, settingVariables } from '@godwit/runtime';
import { freePort, keptSecret } from '@godwit/servers';
import { checkPorts } from './check-settings.ts';
import { claimDataFolder } from './claim-data-folder.ts';
import { ADMIN_KEY_FILE } from './data-folder.ts';
import { noteServing, noteStart } from './last-start.ts';
import { startOwnServers } from './own-servers.ts';
import { neededForRepair } from './reach-install.ts';
import { serviceNames } from './services.ts';
import { startServices } from './start-services.ts';
import { spreadOverCores } from './threads/spread.ts';

export interface OneMachine {
  url: string;
  adminKey: string;
  /** Not there when the key comes from the environment. */
  adminKeyFile: string | undefined;
}

/** The keys that are generated unless they are set: their file in the data folder, and how they begin. */
const KEYS = {
  GODWIT_ADMIN_KEY: [ADMIN_KEY_FILE, 'gw_'],
  GODWIT_ENCRYPTION_KEY: ['encryption-key', ''],
  GODWIT_INTERNAL_KEY: ['internal-key', ''],
} as const;

/** Starts every service, after making up for each setting that `env` lacks. Resolves once all are ready. */
export async function startOneMachine(
  folder: string,
  env: NodeJS.ProcessEnv,
  onStop: AsyncDisposableStack,
): Promise<OneMachine> {
  const given = readSettings(env);
  await claimDataFolder(folder);
  await checkPorts(given);
  log.info(`Starting, with the data in ${folder}`);

  const filled = { ...env };
  const isUnset = (variable: string) => !env[variable]?.trim();
  for (const [variable, [file, prefix]] of Object.entries(KEYS))
    if (isUnset(variable)) filled[variable] = await keptSecret(join(folder, file), prefix);
  for (const variable of settingVariables)
    if (variable.endsWith('_ADDRESS') && isUnset(variable)) filled[variable] = `127.0.0.1:${await freePort()}`;

  const servers = await startOwnServers(folder, given, onStop);
  const gateway = { url: localUrl(given), keepsAdminKey: !given.adminKey };
  await noteStart(folder, { given: neededForRepair(env), servers, gateway });

  const settings = readSettings({ ...filled, ...servers });
  await startServices(serviceNames, spreadOverCores(settings), settings, onStop);
  await noteServing(folder, onStop);
  return {
    url: gateway.url,
    adminKey: required(settings, 'adminKey'),
    adminKeyFile: given.adminKey ? undefined : join(folder, ADMIN_KEY_FILE),
  };
}
