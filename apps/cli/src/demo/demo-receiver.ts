import { once } from 'node:events';
import { createServer, type IncomingMessage } from 'node:http';
import type { AddressInfo } from 'node:net';
import { text } from 'node:stream/consumers';
import { Webhook } from 'standardwebhooks';
import { printable } from '../terminal-text.ts';

const MOST_BODY_BYTES = 2 * 1024 * 1024;
const SHOWN_CHARACTERS = 300;

/** Starts a receiver that verifies and prints each webhook, and fails the first on purpose. Answers its URL. */
export async function startDemoReceiver(secret: string): Promise<string> {
  const verifier = new Webhook(secret);
  let hasFailed = false;

  const receive = async (request: IncomingMessage): Promise<number> => {
    if (!(Number(request.headers['content-length']) <= MOST_BODY_BYTES)) return 400;
    const body = await text(request);
    const say = (what: string) =>
      console.log(printable(`  receiver: ${String(request.headers['webhook-id'])} ${what}`));
    try {
      verifier.verify(body, request.headers as Record<string, string>);
    } catch {
      say('has a bad signature, answering 401');
      return 401;
    }
    if (!hasFailed) {
      hasFailed = true;
      say('is refused on purpose with a 500, so Godwit will retry it');
      return 500;
    }
    say(`arrived, signature verified: ${body.slice(0, SHOWN_CHARACTERS)}${body.length > SHOWN_CHARACTERS ? '…' : ''}`);
    return 204;
  };

  const server = createServer((request, response) => {
    receive(request).then(
      (status) => response.writeHead(status).end(),
      () => response.destroy(),
    );
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  return `http://127.0.0.1:${(server.address() as AddressInfo).port}/webhooks`;
}
