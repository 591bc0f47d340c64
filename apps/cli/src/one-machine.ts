import { join } from 'node:path';
import { localUrl, log, Loop, readSettings, required, settingVariables } from '@godwit/runtime';
import { freePort, keptSecret, prepareKafka, preparePostgres, type Server } from '@godwit/servers';
import { checkPorts } from './check-settings.ts';
import { claimDataFolder } from './data-folder.ts';
import { serviceNames } from './services.ts';
import { startServices } from './start-services.ts';

export interface OneMachine {
  url: string;
  adminKey: string;
  /** Not there when the key comes from the environment. */
  adminKeyFile: string | undefined;
}

/** The keys that are generated unless they are set: their file in the data folder, and how they begin. */
const KEYS = {
  GODWIT_ADMIN_KEY: ['admin-key', 'gw_'],
  GODWIT_ENCRYPTION_KEY: ['encryption-key', ''],
  GODWIT_INTERNAL_KEY: ['internal-key', ''],
} as const;

const SERVER_WATCH_MS = 500;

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

  // One after the other, so that their downloads do not share the terminal.
  const servers: Server[] = [];
  if (!given.databaseUrl) servers.push(await preparePostgres(join(folder, 'postgres')));
  if (!given.kafkaBrokers) servers.push(await prepareKafka(join(folder, 'kafka')));
  await Promise.all(servers.map((server) => keepRunning(server, onStop)));
  for (const server of servers) Object.assign(filled, server.settings);

  const settings = readSettings(filled);
  await startServices(serviceNames, settings, onStop);
  return {
    url: localUrl(settings),
    adminKey: required(settings, 'adminKey'),
    adminKeyFile: given.adminKey ? undefined : join(folder, KEYS.GODWIT_ADMIN_KEY[0]),
  };
}

async function keepRunning(server: Server, onStop: AsyncDisposableStack): Promise<void> {
  await server.start();
  const watch = new Loop(`Starting ${server.name}`, async () => {
    if (!server.running) log.warn(`${server.name} has stopped, and is started again`);
    await server.start();
    return SERVER_WATCH_MS;
  });
  onStop.defer(async () => {
    await Promise.all([watch.stop(), server.stop()]);
  });
}
