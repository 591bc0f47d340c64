import { once } from 'node:events';
import { createServer, type IncomingMessage } from 'node:http';
import type { AddressInfo } from 'node:net';
import { buffer } from 'node:stream/consumers';
import type { Webhook } from 'standardwebhooks';

const MOST_BODY_BYTES = 2 * 1024 * 1024;

export interface Arrival {
  id: string | undefined;
  body: string;
  isTest: boolean;
  /** Why it is not to be trusted. It is then answered with a 401. */
  problem: string | undefined;
}

/** Listens on loopback, on a free port for 0. `answer` sees every request, and picks the status for those that verify. */
export async function startVerifyingReceiver(
  verifier: Webhook,
  port: number,
  answer: (arrival: Arrival) => number,
): Promise<Disposable & { url: string }> {
  const receive = async (request: IncomingMessage): Promise<number> => {
    const headers = request.headers as Record<string, string>;
    const sized = Number(headers['content-length']) <= MOST_BODY_BYTES;
    const body = sized ? (await buffer(request)).toString() : '';
    const problem = sized ? problemOf(verifier, body, headers) : 'A webhook has a Content-Length of at most 2 MiB';
    const status = answer({ id: headers['webhook-id'], body, isTest: headers['webhook-test'] === 'true', problem });
    return problem === undefined ? status : 401;
  };
  const server = createServer((request, response) => {
    receive(request).then(
      (status) => response.writeHead(status).end(),
      () => response.destroy(),
    );
  });
  await once(server.listen(port, '127.0.0.1'), 'listening');
  return {
    url: `http://127.0.0.1:${(server.address() as AddressInfo).port}/`,
    [Symbol.dispose]: () => server.close().closeAllConnections(),
  };
}

function problemOf(verifier: Webhook, body: string, headers: Record<string, string>): string | undefined {
  try {
    verifier.verify(body, headers);
    return undefined;
  } catch (error) {
    return (error as Error).message;
  }
}
