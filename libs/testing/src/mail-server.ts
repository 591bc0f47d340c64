import { once } from 'node:events';
import type { AddressInfo } from 'node:net';
import { buffer } from 'node:stream/consumers';
import type { Email } from 'postal-mime';
import type { SMTPServer, SMTPServerOptions } from 'smtp-server';
import type { Certificate } from './certificates.ts';

/** A real SMTP server on loopback, which records what it accepts. */
export async function startMailServer(options: MailServerOptions = {}): Promise<MailServer> {
  const server = new MailServer(options);
  await server.start();
  return server;
}

export interface MailServerOptions {
  /** Offered through STARTTLS, or from the first byte with `secure`. */
  tls?: Certificate;
  secure?: boolean;
  /** The `user:password` that it requires. */
  login?: string;
}

export interface ReceivedMail extends Email {
  /** From the envelope. */
  recipients: string[];
  encrypted: boolean;
}

/** Answers an SMTP code to refuse with, alone or with its text, or nothing to accept. */
type Verdict = number | `${number} ${string}` | undefined;

export class MailServer {
  readonly mails: ReceivedMail[] = [];
  onRecipient: (address: string) => Verdict = () => undefined;
  /** The sender gets no answer until this has one. */
  onMail: (mail: ReceivedMail) => Verdict | Promise<Verdict> = () => undefined;
  private port = 0;
  private server: SMTPServer | undefined;

  constructor(private readonly options: MailServerOptions) {}

  /** For GODWIT_SMTP_URL. */
  get url(): string {
    const { secure, login } = this.options;
    const credentials = login ? `${login.split(':').map(encodeURIComponent).join(':')}@` : '';
    return `${secure ? 'smtps' : 'smtp'}://${credentials}127.0.0.1:${this.port}`;
  }

  /** What turns an install's email on. */
  get settings(): Record<string, string> {
    return { GODWIT_SMTP_URL: this.url, GODWIT_MAIL_FROM: 'Godwit <godwit@example.com>' };
  }

  mailsTo(address: string): ReceivedMail[] {
    return this.mails.filter(({ recipients }) => recipients.includes(address));
  }

  /** After `close`, it comes back on the same port. */
  async start(): Promise<void> {
    // Loaded late, since most tests send no email.
    const { SMTPServer } = await import('smtp-server');
    this.server = new SMTPServer(this.serverOptions());
    // A sender that dies or distrusts the certificate is part of some tests.
    this.server.on('error', () => undefined);
    await once(this.server.listen(this.port, '127.0.0.1'), 'listening');
    this.port = (this.server.server.address() as AddressInfo).port;
  }

  close(): Promise<void> {
    return new Promise((resolve) => this.server?.close(() => resolve()));
  }

  private serverOptions(): SMTPServerOptions {
    const { tls, secure, login } = this.options;
    return {
      ...tls,
      secure,
      disabledCommands: [...(tls ? [] : ['STARTTLS']), ...(login ? [] : ['AUTH'])],
      allowInsecureAuth: true,
      disableReverseLookup: true,
      closeTimeout: 1,
      onAuth: ({ username = '', password = '' }, _session, done) =>
        `${username}:${password}` === login ? done(null, { user: username }) : done(new Error('Wrong login')),
      onRcptTo: ({ address }, _session, done) => done(refusal(this.onRecipient(address))),
      onData: (stream, { envelope, secure: encrypted }, done) => {
        const recipients = envelope.rcptTo.map(({ address }) => address);
        buffer(stream)
          .then((message) => this.receive(message, recipients, encrypted))
          .then((verdict) => done(refusal(verdict)), done);
      },
    };
  }

  private async receive(message: Buffer, recipients: string[], encrypted: boolean): Promise<Verdict> {
    const { default: PostalMime } = await import('postal-mime');
    const mail = { ...(await PostalMime.parse(message)), recipients, encrypted };
    const verdict = await this.onMail(mail);
    if (verdict === undefined) this.mails.push(mail);
    return verdict;
  }
}

function refusal(verdict: Verdict): Error | undefined {
  if (verdict === undefined) return undefined;
  const answer = String(verdict);
  return Object.assign(new Error(answer.slice(4) || 'Refused'), { responseCode: parseInt(answer) });
}
