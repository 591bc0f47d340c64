import { randomBytes } from 'node:crypto';
import { mkdtemp, rm } from 'node:fs/promises';
import { join } from 'node:path';
import { serving } from '@godwit/launcher';
import { freePort } from '@godwit/servers';
import { sum } from '../statistics.ts';
import { openGrpcStream } from './grpc-stream.ts';
import { openInbox } from './inbox.ts';
import { RestApi } from './rest-api.ts';
import { SenderProcess } from './sender-process.ts';
import type { RunningSender, Sender } from './sender.ts';

export const CLI = new URL('../../../cli/dist/main.js', import.meta.url);

/** `godwit up` with its durable defaults. */
export const godwit = {
  name: 'godwit',
  isGodwit: true,

  async start(_scenario, signal, authorityFile): Promise<RunningGodwit> {
    await using starting = new AsyncDisposableStack();
    const trust: Record<string, string> = authorityFile ? { NODE_EXTRA_CA_CERTS: authorityFile } : {};
    const running = starting.use(await startGodwit(await temporaryFolder(starting), ['up'], trust, signal));
    const started = starting.move();
    return { ...running, [Symbol.asyncDispose]: () => started.disposeAsync() };
  },
} satisfies Sender;

export interface RunningGodwit extends RunningSender {
  api: RestApi;
  adminKey: string;
  process: SenderProcess;
}

export async function startGodwit(
  home: string,
  args: string[],
  settings: Record<string, string>,
  signal: AbortSignal,
): Promise<RunningGodwit> {
  await using starting = new AsyncDisposableStack();
  const port = await freePort();
  const grpcPort = await freePort();
  const adminKey = `gw_${randomBytes(16).toString('hex')}`;
  const up = starting.use(
    startCli(home, args, {
      GODWIT_PORT: String(port),
      GODWIT_GRPC_PORT: String(grpcPort),
      GODWIT_ADMIN_KEY: adminKey,
      ...settings,
    }),
  );
  const api = new RestApi(port, adminKey, signal);
  const { isReady, addEndpoint, publishRequest, loggedEventIds } = api;
  await up.waitUntil(isReady, signal);

  const started = starting.move();
  return {
    api,
    adminKey,
    port,
    process: up,
    tree: () => up.tree(),
    addEndpoint,
    publishRequest,
    openStream: (onAnswer, fail) => openGrpcStream(grpcPort, adminKey, onAnswer, fail),
    openInbox: (onAnswer, fail) => openInbox(home, onAnswer, fail),
    loggedEventIds,
    [Symbol.asyncDispose]: () => started.disposeAsync(),
  };
}

export async function loggedAttempts({ api }: RunningGodwit): Promise<number> {
  const { throughput } = await api.json<{
    throughput: { series: { delivered: number; failed: number }[] } | null;
  }>('GET', '/v1/status?range=retention');
  return sum(throughput?.series.map(({ delivered, failed }) => delivered + failed) ?? []);
}

/** As the launcher starts it. */
export function startCli(home: string, args: string[], settings: Record<string, string>): SenderProcess {
  const environment = { ...serving.environment, ...environmentFor(home), ...settings };
  return new SenderProcess(CLI, args, environment, serving.nodeOptions);
}

/** Leaves out whatever settings the shell has, but for the number of cores. */
export function environmentFor(home: string): NodeJS.ProcessEnv {
  const inherited = Object.entries(process.env).filter(
    ([name]) => !name.startsWith('GODWIT_') || name === 'GODWIT_CORES',
  );
  return { ...Object.fromEntries(inherited), GODWIT_HOME: home, GODWIT_ALLOW_NETWORKS: '127.0.0.0/8' };
}

export async function temporaryFolder(cleanUp: AsyncDisposableStack): Promise<string> {
  // Many systems keep /tmp in memory, where a sync to disk would cost nothing.
  const folder = await mkdtemp(join(process.env.TMPDIR ?? '/var/tmp', 'godwit-bench-'));
  cleanUp.defer(() => rm(folder, { recursive: true, force: true, maxRetries: 5 }));
  return folder;
}
