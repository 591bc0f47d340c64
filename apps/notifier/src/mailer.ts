import { required, SETTINGS, type Settings } from '@godwit/runtime';
import { Inject, Injectable } from '@nestjs/common';
import { createTransport, type NodemailerError } from 'nodemailer';
import type { Email } from './notice-email.ts';

export interface Refusal {
  address: string;
  permanent: boolean;
  answer: string;
}

@Injectable()
export class Mailer {
  private readonly transport;
  private readonly from;

  constructor(@Inject(SETTINGS) settings: Settings) {
    this.from = required(settings, 'mailFrom');
    this.transport = createTransport({
      ...required(settings, 'smtp'),
      connectionTimeout: 15_000,
      greetingTimeout: 30_000,
      socketTimeout: 60_000,
    });
  }

  /** Answers the recipients who did not get it. Throws when the fault is not this message's, nor a recipient's. */
  async send({ id, ...email }: Email & { id: string }, recipients: string[]): Promise<Refusal[]> {
    const { from } = this;
    const errors = await this.transport
      .sendMail({
        ...email,
        from,
        to: recipients.map((address) => ({ name: '', address })),
        messageId: `<${id}@${from.address.slice(from.address.lastIndexOf('@') + 1)}>`,
        headers: { 'Auto-Submitted': 'auto-generated' },
      })
      .then(
        ({ rejectedErrors = [] }) => rejectedErrors,
        (error: unknown) => {
          const { rejectedErrors, command, responseCode } = error as NodemailerError;
          if (rejectedErrors?.length) return rejectedErrors;
          if (command === 'DATA' && responseCode) return [error as NodemailerError];
          throw error;
        },
      );
    // nodemailer puts an unusual address in quotes, and refuses a malformed one itself, with no response.
    return errors.flatMap(({ recipient, response, message }) =>
      recipients
        .filter((address) => !recipient || address.toLowerCase() === recipient.replaceAll('"', '').toLowerCase())
        .map((address) => ({ address, permanent: !response || isPermanent(response), answer: response ?? message })),
    );
  }
}

/**
 * 530 and the 5.7 class say that we may not send, and 5.1.7 and 5.1.8 that the sender is wrong (RFC 4954, RFC 3463).
 * Servers may say so at a recipient, but the operator can still put it right.
 */
function isPermanent(answer: string): boolean {
  return answer.startsWith('5') && !/^(530|5\d\d[ -]5\.(7\.|1\.[78]\b))/.test(answer);
}
