import { Webhook } from 'standardwebhooks';
import { printable } from '../terminal-text.ts';
import { startVerifyingReceiver } from '../verifying-receiver.ts';

const SHOWN_CHARACTERS = 300;

/** Starts a receiver that verifies and prints each webhook, and fails the first on purpose. Answers its URL. */
export async function startDemoReceiver(secret: string): Promise<string> {
  let hasFailed = false;
  const { url } = await startVerifyingReceiver(new Webhook(secret), 0, ({ id, body, problem }) => {
    const say = (what: string) => console.log(printable(`  receiver: ${String(id)} ${what}`));
    if (problem !== undefined) {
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
  });
  return `${url}webhooks`;
}
