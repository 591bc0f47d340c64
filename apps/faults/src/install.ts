import { mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { freePort, killServers, prepareKafkaCluster, preparePostgres, type Server } from '@godwit/servers';
import {
  allServices,
  ApiClient,
  GodwitProcess,
  newTestInstall,
  startMailServer,
  type MailServer,
} from '@godwit/testing';

export interface Layout {
  /** Each of these services gets a process of its own, and the rest share one. */
  apart?: string[];
  /** How many brokers it runs beside its PostgreSQL. Without any, it uses the servers that tests share. */
  brokers: 0 | 1 | 3;
  /** A command that runs the whole install, servers included, with its data in `folder`. */
  command?: (folder: string) => string[];
}

/** Short enough for every chain of retries to end within a trial. */
const SETTINGS = {
  GODWIT_PARTITIONS: '4',
  GODWIT_RETRY_SCHEDULE: '1s,1s,1s,1s,1s,1s,1s',
  GODWIT_THROTTLE_WAIT: '1s',
  GODWIT_REQUEST_TIMEOUT: '5s',
  GODWIT_LOG_LEVEL: 'warn',
};

/** A new Godwit whose every process and server can be reached and hurt. */
export class Install {
  readonly processes: GodwitProcess[] = [];
  readonly api: ApiClient;

  private constructor(
    readonly folder: string,
    readonly settings: Record<string, string>,
    readonly servers: Server[],
    readonly mail: MailServer,
  ) {
    this.api = this.client(settings.GODWIT_ADMIN_KEY ?? '');
  }

  static async start({ apart = [], brokers, command }: Layout, cleanUp: AsyncDisposableStack): Promise<Install> {
    const folder = await mkdtemp(join(tmpdir(), 'godwit-faults-'));
    cleanUp.defer(() => rm(folder, { recursive: true, force: true }));
    cleanUp.defer(killServers);
    const mail = cleanUp.adopt(await startMailServer(), (server) => server.close());
    const servers = brokers > 0 ? await startOwnServers(folder, brokers) : [];
    const settings = await newTestInstall({
      ...SETTINGS,
      ...mail.settings,
      ...Object.fromEntries(servers.flatMap((server) => Object.entries(server.settings))),
      ...(command && { ...withoutSettings(process.env), GODWIT_HOME: folder, GODWIT_DATABASE_URL: '' }),
    });

    const install = new Install(folder, settings, servers, mail);
    cleanUp.defer(async () => {
      await Promise.all(install.processes.map((each) => each.kill()));
    });
    const groups = [...apart.map((service) => [service]), allServices.filter((service) => !apart.includes(service))];
    for (const services of groups) if (services.length > 0) await install.add(services, command?.(folder));
    await install.startProcesses(install.processes);
    return install;
  }

  get postgres(): Server {
    return this.servers[0] as Server;
  }

  get brokers(): Server[] {
    return this.servers.slice(1);
  }

  /** What its processes have complained of. */
  get output(): string {
    return this.processes.map(({ services, output }) => output && `${services.join(' ')}:\n${output}`).join('');
  }

  client(key: string): ApiClient {
    return new ApiClient(`http://127.0.0.1:${this.settings.GODWIT_PORT ?? ''}`, { authorization: `Bearer ${key}` });
  }

  processOf(service: string): GodwitProcess {
    return this.processes.find(({ services }) => services.includes(service)) as GodwitProcess;
  }

  /** Four at a time: more would starve each other past their time limit on a small, busy machine. */
  async startProcesses(processes: GodwitProcess[]): Promise<void> {
    for (let first = 0; first < processes.length; first += 4)
      await Promise.all(processes.slice(first, first + 4).map((each) => each.start()));
  }

  /** One more process, not yet started. */
  async add(services: string[], command?: string[]): Promise<GodwitProcess> {
    const probes: Record<string, string> = services.includes('gateway')
      ? {}
      : { GODWIT_PORT: String(await freePort()) };
    const added = new GodwitProcess({ ...this.settings, ...probes }, services, command);
    this.processes.push(added);
    return added;
  }
}

async function startOwnServers(folder: string, brokers: number): Promise<Server[]> {
  const more = Array.from({ length: brokers - 1 }, (_, index) => join(folder, `kafka-${index + 2}`));
  const servers = [
    await preparePostgres(join(folder, 'postgres')),
    ...(await prepareKafkaCluster([join(folder, 'kafka-1'), ...more])),
  ];
  await Promise.all(servers.map((server) => server.start()));
  return servers;
}

/** The user's environment leads to Java and PostgreSQL, but must not lead to the user's own install. */
function withoutSettings(env: NodeJS.ProcessEnv): Record<string, string> {
  return Object.fromEntries(
    Object.entries(env).flatMap(([name, value = '']) => (name.startsWith('GODWIT_') ? [] : [[name, value]])),
  );
}
