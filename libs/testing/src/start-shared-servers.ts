import { mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { killServers, startServers } from '@godwit/servers';

let folder: string | undefined;

/** Jest's global set-up: one Kafka and one PostgreSQL for the whole run, unless GODWIT_TEST_SERVERS names some. */
export default async function startSharedServers(): Promise<void> {
  if (process.env.GODWIT_TEST_SERVERS) return;
  folder = await mkdtemp(join(tmpdir(), 'godwit-test-'));
  process.env.GODWIT_TEST_SERVERS = JSON.stringify((await startServers(folder)).settings);
}

/** Their data is thrown away, so a clean shutdown would only cost time. */
export async function removeSharedServers(): Promise<void> {
  if (!folder) return;
  await killServers();
  await rm(folder, { recursive: true });
  folder = undefined;
  delete process.env.GODWIT_TEST_SERVERS;
}
