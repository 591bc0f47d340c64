import { randomBytes } from 'node:crypto';
import { settingVariables } from '@godwit/runtime';
import { freePort, startServers } from '@godwit/servers';
import { allServices } from '@godwit/testing';
import { LOOPBACK } from '../loopback.ts';
import { processTree } from '../machine/processes.ts';
import { startCli, startGodwit, temporaryFolder, type RunningGodwit } from './godwit.sender.ts';
import { RestApi } from './rest-api.ts';
import type { SenderProcess } from './sender-process.ts';
import type { Sender } from './sender.ts';

export interface RunningApart extends RunningGodwit {
  home: string;
  databaseUrl: string;
  services: { name: string; process: SenderProcess }[];
}

/** Each service in a process of its own, as in a cluster. */
export const godwitApart: Sender = {
  name: 'godwit-apart',
  isGodwit: true,
  start: (_scenario, signal) => startApart(1, signal),
};

export async function startApart(dispatchers: number, signal: AbortSignal): Promise<RunningApart> {
  await using starting = new AsyncDisposableStack();
  const home = await temporaryFolder(starting);
  const servers = starting.adopt(await startServers(home), (started) => started.stop());
  const settings: Record<string, string> = { ...servers.settings };
  for (const key of ['GODWIT_ENCRYPTION_KEY', 'GODWIT_INTERNAL_KEY']) settings[key] = randomBytes(32).toString('hex');
  for (const variable of settingVariables)
    if (variable.endsWith('_ADDRESS')) settings[variable] = `${LOOPBACK}:${await freePort()}`;

  const gateway = starting.use(await startGodwit(home, ['run', 'gateway'], settings, signal));
  const services = [{ name: 'gateway', process: gateway.process }];
  const others = allServices.filter((name) => name !== 'gateway');
  for (const name of others.flatMap((each) => Array<string>(each === 'dispatcher' ? dispatchers : 1).fill(each))) {
    const port = await freePort();
    const started = starting.use(startCli(home, ['run', name], { ...settings, GODWIT_PORT: String(port) }));
    await started.waitUntil(new RestApi(port, '', signal).isReady, signal);
    services.push({ name, process: started });
  }

  const started = starting.move();
  return {
    ...gateway,
    home,
    databaseUrl: settings.GODWIT_DATABASE_URL as string,
    services,
    // The servers are children of this process too.
    tree: () => processTree(process.pid).slice(1),
    [Symbol.asyncDispose]: () => started.disposeAsync(),
  };
}
