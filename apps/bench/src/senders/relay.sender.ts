import { freePort } from '@godwit/servers';
import { RestApi } from './rest-api.ts';
import { SenderProcess } from './sender-process.ts';
import type { Sender } from './sender.ts';

/** The limit for a sender in Node: it signs and forwards, and stores nothing. */
export const relay: Sender = {
  name: 'relay',
  isGodwit: false,

  async start(_scenario, signal) {
    await using starting = new AsyncDisposableStack();
    const port = await freePort();
    const server = starting.use(new SenderProcess(new URL('relay.js', import.meta.url), [String(port)], process.env));
    const { isReady, addEndpoint, publishRequest } = new RestApi(port, 'unchecked', signal);
    await server.waitUntil(isReady, signal);

    const started = starting.move();
    return {
      port,
      process: server,
      tree: () => server.tree(),
      addEndpoint,
      publishRequest,
      [Symbol.asyncDispose]: () => started.disposeAsync(),
    };
  },
};
