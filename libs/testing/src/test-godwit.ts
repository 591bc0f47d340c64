import { freePort } from '@godwit/servers';
import pg from 'pg';
import { ApiClient } from './api-client.ts';
import { GodwitProcess } from './godwit-process.ts';
import { newTestInstall } from './test-install.ts';

export const allServices = [
  'gateway',
  'dispatcher',
  'scheduler',
  'attempt-ledger',
  'replay',
  'endpoint-health',
  'notifier',
];

/** A running install of its own: one process with these services, and a client with the admin key. */
export class TestGodwit extends GodwitProcess {
  readonly api = new ApiClient(this.url, { authorization: `Bearer ${this.settings.GODWIT_ADMIN_KEY ?? ''}` });

  static async start(overrides: Record<string, string> = {}, services = allServices): Promise<TestGodwit> {
    const godwit = new TestGodwit(await newTestInstall(overrides), services);
    await godwit.start();
    return godwit;
  }

  /** Starts another process of the same install. */
  async startBeside(services: string[], overrides: Record<string, string> = {}): Promise<TestGodwit> {
    const ports = { GODWIT_PORT: String(await freePort()), GODWIT_GRPC_PORT: String(await freePort()) };
    // A replica cannot listen where the first one does, so questions go on being answered by the first.
    const settings: Record<string, string> = { ...this.settings, ...ports, ...overrides };
    if (this.services.includes('gateway') && services.includes('gateway'))
      settings.GODWIT_GATEWAY_ADDRESS = `127.0.0.1:${await freePort()}`;
    const other = new TestGodwit(settings, services);
    await other.start();
    return other;
  }

  /** For what only the stored data can show, such as a secret at rest. */
  async sql(statement: string): Promise<Record<string, unknown>[]> {
    const client = new pg.Client(this.settings.GODWIT_DATABASE_URL);
    await client.connect();
    return (await client.query<Record<string, unknown>>(statement).finally(() => client.end())).rows;
  }
}
