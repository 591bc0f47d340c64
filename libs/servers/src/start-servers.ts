import { join } from 'node:path';
import { prepareKafka } from './kafka.ts';
import { preparePostgres } from './postgres.ts';
import type { Server } from './server.ts';

export interface Servers {
  kafka: Server;
  postgres: Server;
  /** The variables that lead Godwit to both. */
  settings: Record<string, string>;
  stop(): Promise<void>;
}

/** Starts a Kafka and a PostgreSQL that keep their data in `folder`. */
export async function startServers(folder: string): Promise<Servers> {
  const postgres = await preparePostgres(join(folder, 'postgres'));
  const kafka = await prepareKafka(join(folder, 'kafka'));
  const stop = async () => {
    await Promise.all([kafka.stop(), postgres.stop()]);
  };
  await Promise.all([kafka.start(), postgres.start()]).catch(async (error: unknown) => {
    await stop();
    throw error;
  });
  return { kafka, postgres, settings: { ...kafka.settings, ...postgres.settings }, stop };
}
