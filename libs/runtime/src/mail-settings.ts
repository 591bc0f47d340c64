import { unescape } from 'node:querystring';
import ipaddr from 'ipaddr.js';
import { z } from 'zod';
import { flag } from './setting-types.ts';

const URL_FORM =
  'a URL such as smtp://user:password@host:587 or smtps://host, with special characters in the password percent-encoded';
const OPTIONS =
  'a URL with no other options than requireTLS, ignoreTLS and tls.rejectUnauthorized (true or false), and name';

const smtpOptions = z.strictObject({
  requireTLS: flag.default(false),
  ignoreTLS: flag.default(false),
  'tls.rejectUnauthorized': flag.default(true),
  name: z.string().optional(),
});

/** Gives the options of nodemailer's SMTP transport. */
export const smtpUrl = z.string().transform((text, context) => {
  const refuse = (message: string) => {
    context.addIssue(message);
    return z.NEVER;
  };
  const url = URL.parse(text);
  if (!url?.hostname || !/^smtps?:$/.test(url.protocol) || url.pathname.length > 1 || url.hash) return refuse(URL_FORM);
  const { data: options } = smtpOptions.safeParse(Object.fromEntries(url.searchParams));
  if (!options) return refuse(OPTIONS);

  const host = url.hostname.toLowerCase().replace(/^\[(.*)\]$/, '$1');
  const auth =
    url.username || url.password ? { user: unescape(url.username), pass: unescape(url.password) } : undefined;
  const requireTLS = options.requireTLS || (auth !== undefined && !isLoopback(host));
  if (requireTLS && options.ignoreTLS) return refuse('a URL without ignoreTLS, since a password only travels over TLS');
  // Port 465 speaks nothing but TLS, whatever the scheme says.
  const secure = url.protocol === 'smtps:' || url.port === '465';
  return {
    host,
    port: Number(url.port || (secure ? 465 : 587)),
    secure,
    auth,
    requireTLS,
    ignoreTLS: options.ignoreTLS,
    name: options.name,
    tls: { rejectUnauthorized: options['tls.rejectUnauthorized'] },
  };
});

const MAILBOX_FORM = 'an email address, alone or as in Acme <webhooks@example.com>';

export const mailbox = z
  .string()
  .transform((text) => {
    const [, name = '', address = text] = /^"?(.*?)"?\s*<(.*)>$/.exec(text) ?? [];
    return { name, address };
  })
  .pipe(z.object({ name: z.string(), address: z.email({ pattern: z.regexes.html5Email, error: MAILBOX_FORM }) }));

function isLoopback(host: string): boolean {
  return host === 'localhost' || (ipaddr.isValid(host) && ipaddr.process(host).range() === 'loopback');
}
