import { unescape } from 'node:querystring';

/** Takes a URL apart once, so that no request has to. Throws if it is not a URL. */
export function targetOf(text: string): Target {
  const url = new URL(text);
  const { username, password } = url;
  const secure = url.protocol === 'https:';
  const credentials = Buffer.from(unescape(`${username}:${password}`)).toString('base64');
  url[password ? 'password' : 'username'] = '';
  return {
    loggedUrl: username || password ? url.href : text,
    origin: url.origin,
    secure,
    host: url.hostname.replace(/^\[(.*)\]$/, '$1'),
    port: Number(url.port || (secure ? 443 : 80)),
    path: url.pathname + url.search,
    authorization: username || password ? `Basic ${credentials}` : undefined,
  };
}

export interface Target {
  /** The URL without its password, or without a user name that stands alone. */
  readonly loggedUrl: string;
  readonly origin: string;
  readonly secure: boolean;
  /** A name, or an IP address without brackets. */
  readonly host: string;
  readonly port: number;
  readonly path: string;
  readonly authorization: string | undefined;
}
