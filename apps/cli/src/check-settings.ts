import { once } from 'node:events';
import { createServer } from 'node:net';
import { listenError, log, readSettings, settingVariables, StartupError, type Settings } from '@godwit/runtime';

/** Meant for clients and for the tests, and often set in the same shell. */
const OTHER_VARIABLES = ['GODWIT_URL', 'GODWIT_API_KEY', 'GODWIT_WEBHOOK_SECRET', 'GODWIT_TEST_SERVERS'];

/** Reads the settings, points out likely typos among them, and applies the log level. */
export function checkSettings(env: NodeJS.ProcessEnv): Settings {
  const known = new Set([...settingVariables, ...OTHER_VARIABLES]);
  for (const variable of Object.keys(env))
    if (variable.startsWith('GODWIT_') && !known.has(variable))
      log.warn(`${variable} is not a setting, and is ignored: check its spelling.`);
  const settings = readSettings(env);
  log.level = settings.logLevel;
  return settings;
}

/** Finds a taken port now, and not after the slow part of the start. */
export async function checkPorts({ host, port, grpcPort }: Settings, withGateway = true): Promise<void> {
  await checkPort(host, port, 'GODWIT_PORT');
  if (!withGateway) return;
  if (grpcPort === port) throw new StartupError(`GODWIT_PORT and GODWIT_GRPC_PORT are both ${port}: change one.`);
  await checkPort(host, grpcPort, 'GODWIT_GRPC_PORT');
}

async function checkPort(host: string, port: number, variable: string): Promise<void> {
  const probe = createServer((socket) => socket.destroy()).listen(port, host);
  await once(probe, 'listening').catch((error: unknown) => {
    throw listenError(error, host, port, variable);
  });
  await once(probe.close(), 'close');
}
