import { once } from 'node:events';
import type { AddressInfo } from 'node:net';
import { buffer } from 'node:stream/consumers';
import { describeError, log } from '@godwit/runtime';
import PostalMime from 'postal-mime';
import { SMTPServer } from 'smtp-server';
import { printable } from '../terminal-text.ts';

/** A mail server on loopback that prints what it gets and passes nothing on. Answers its URL. */
export async function startMailCatcher(): Promise<string> {
  const server = new SMTPServer({
    disabledCommands: ['AUTH', 'STARTTLS'],
    disableReverseLookup: true,
    onData: (stream, _session, done) => {
      buffer(stream)
        .then(show)
        .then(() => done(), done);
    },
  });
  server.on('error', (error) => log.debug(describeError(error)));
  await once(server.listen(0, '127.0.0.1'), 'listening');
  return `smtp://127.0.0.1:${(server.server.address() as AddressInfo).port}`;
}

async function show(message: Buffer): Promise<void> {
  const { to = [], subject = '', text = '' } = await PostalMime.parse(message);
  const lines = [
    `To: ${to.map(({ address }) => address).join(', ')}`,
    `Subject: ${subject}`,
    '',
    ...text.trim().split(/\r?\n/),
  ];
  console.log(
    `\nThis email was caught, and goes no further:\n${lines.map((line) => `  | ${printable(line)}`).join('\n')}\n`,
  );
}
