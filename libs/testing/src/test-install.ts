import { randomBytes } from 'node:crypto';
import { settingVariables } from '@godwit/runtime/settings';
import { freePort } from '@godwit/servers';
import pg from 'pg';

/**
 * The GODWIT_* variables of a new install that shares nothing with other tests but the servers. To put it on servers
 * of the test's own, pass their settings among the overrides, which are taken as they are.
 */
export async function newTestInstall(overrides: Record<string, string> = {}): Promise<Record<string, string>> {
  const shared = JSON.parse(process.env.GODWIT_TEST_SERVERS ?? '{}') as Record<string, string>;
  const name = `test_${randomBytes(6).toString('hex')}`;
  const install: Record<string, string> = {
    ...shared,
    GODWIT_DATABASE_URL: overrides.GODWIT_DATABASE_URL ?? (await newDatabase(shared.GODWIT_DATABASE_URL, name)),
    GODWIT_KAFKA_PREFIX: name,
    GODWIT_ADMIN_KEY: `gw_${newKey()}`,
    GODWIT_ENCRYPTION_KEY: newKey(),
    GODWIT_INTERNAL_KEY: newKey(),
    GODWIT_PORT: String(await freePort()),
    GODWIT_GRPC_PORT: String(await freePort()),
    GODWIT_PARTITIONS: '2',
    GODWIT_ALLOW_NETWORKS: '127.0.0.0/8',
    GODWIT_LOG_LEVEL: 'error',
  };
  for (const variable of settingVariables.filter((variable) => variable.endsWith('_ADDRESS')))
    install[variable] = `127.0.0.1:${await freePort()}`;
  return { ...install, ...overrides };
}

function newKey(): string {
  return randomBytes(24).toString('hex');
}

async function newDatabase(serverUrl: string | undefined, name: string): Promise<string> {
  if (!serverUrl) throw new Error('No shared servers are running: name this file *.int.spec.ts or *.e2e.spec.ts.');
  const client = new pg.Client(serverUrl);
  await client.connect();
  await client.query(`CREATE DATABASE ${name}`).finally(() => client.end());
  return Object.assign(new URL(serverUrl), { pathname: name }).href;
}
