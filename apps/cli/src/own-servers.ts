import { join } from 'node:path';
import { log, Loop, type Settings } from '@godwit/runtime';
import { prepareKafka, preparePostgres, type Server } from '@godwit/servers';

const SERVER_WATCH_MS = 500;

/** Runs the servers that `given` does not name, and answers the variables that lead to them. */
export async function startOwnServers(
  folder: string,
  given: Settings,
  onStop: AsyncDisposableStack,
): Promise<Record<string, string>> {
  // One after the other, so that their downloads do not share the terminal.
  const servers: Server[] = [];
  if (!given.databaseUrl) servers.push(await preparePostgres(join(folder, 'postgres')));
  if (!given.kafkaBrokers) servers.push(await prepareKafka(join(folder, 'kafka')));
  await Promise.all(servers.map((server) => keepRunning(server, onStop)));
  return Object.fromEntries(servers.flatMap(({ settings }) => Object.entries(settings)));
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
