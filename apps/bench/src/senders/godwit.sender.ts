import { randomBytes } from 'node:crypto';
import { mkdtemp, rm } from 'node:fs/promises';
import { join } from 'node:path';
import { freePort } from '@godwit/servers';
import { openGrpcStream } from './grpc-stream.ts';
import { openInbox } from './inbox.ts';
import { RestApi } from './rest-api.ts';
import { SenderProcess } from './sender-process.ts';
import type { Sender } from './sender.ts';

export const CLI = new URL('../../../cli/dist/main.js', import.meta.url);

/** `godwit up` with its durable defaults, whatever settings the shell has. */
export const godwit: Sender = {
  name: 'godwit',
  takesBatches: true,

  async start(signal) {
    await using starting = new AsyncDisposableStack();
    // Many systems keep /tmp in memory, where a sync to disk would cost nothing.
    const home = await mkdtemp(join(process.env.TMPDIR ?? '/var/tmp', 'godwit-bench-'));
    starting.defer(() => rm(home, { recursive: true, force: true, maxRetries: 5 }));

    const port = await freePort();
    const grpcPort = await freePort();
    const adminKey = `gw_${randomBytes(16).toString('hex')}`;
    const up = starting.use(
      new SenderProcess(CLI, ['up'], {
        ...Object.fromEntries(Object.entries(process.env).filter(([name]) => !name.startsWith('GODWIT_'))),
        GODWIT_HOME: home,
        GODWIT_PORT: String(port),
        GODWIT_GRPC_PORT: String(grpcPort),
        GODWIT_ADMIN_KEY: adminKey,
        GODWIT_ALLOW_NETWORKS: '127.0.0.0/8',
      }),
    );
    const { isReady, addEndpoint, publishRequest, loggedEventIds } = new RestApi(port, adminKey, signal);
    await up.waitUntil(isReady, signal);

    const started = starting.move();
    return {
      port,
      process: up,
      adminKey,
      addEndpoint,
      publishRequest,
      openStream: (onAnswer, fail) => openGrpcStream(grpcPort, adminKey, onAnswer, fail),
      openInbox: (onAnswer, fail) => openInbox(home, onAnswer, fail),
      loggedEventIds,
      [Symbol.asyncDispose]: () => started.disposeAsync(),
    };
  },
};
