import type { FailureKind } from '@godwit/contracts';
import { errors } from 'undici';

/** Why a request got no answer. Its message is fit for the attempt log. */
export class Fault extends Error {
  constructor(
    readonly kind: FailureKind | 'unsent',
    reason: string,
  ) {
    super(reason);
  }
}

type Step = 'dns' | 'connection' | 'tls';

/** Node's own messages are never passed on: they name internal addresses and quote the receiver's certificate. */
export function faultOf(error: unknown, step: Step): Fault {
  if (error instanceof Fault) return error;
  const code = codeOf(error);
  const shortage = shortages[code];
  if (shortage) return new Fault('unsent', `${shortage} (${code})`);
  if (error instanceof errors.HTTPParserError) return new Fault(step, 'The answer was not valid HTTP');
  // Under TLS 1.3 a receiver that wants a client certificate says so only after the handshake.
  const kind = code.startsWith('ERR_SSL_') ? 'tls' : step;
  return new Fault(kind, reasons[kind][code] ?? `${vagueReasons[kind]}${code && ` (${code})`}`);
}

export function codeOf(error: unknown): string {
  const code = (error as { code?: unknown } | undefined)?.code;
  return typeof code === 'string' ? code : '';
}

/** Whether the receiver closed or reset the connection. */
export function isHangUp(error: unknown): boolean {
  return reasons.connection[codeOf(error)] === HUNG_UP;
}

const HUNG_UP = 'The receiver closed the connection without an answer';
const UNREACHABLE = 'The host is unreachable';
const NO_ADDRESS = 'The host name has no address';
const UNTRUSTED = 'The certificate is not from a trusted authority, or its chain is incomplete';

const shortages: Record<string, string> = {
  EMFILE: 'The process has too many open files',
  ENFILE: 'The machine has too many open files',
  ENOBUFS: 'The machine is out of network buffers',
  ENOMEM: 'The machine is out of memory',
  EADDRNOTAVAIL: 'No local port is free',
  EADDRINUSE: 'No local port is free',
  EAGAIN: 'No local port is free',
};

const reasons: Record<Step, Record<string, string>> = {
  dns: {
    ENOTFOUND: NO_ADDRESS,
    ENODATA: NO_ADDRESS,
    ETIMEOUT: 'The look-up of the host name timed out',
  },
  connection: {
    ECONNREFUSED: 'The connection was refused',
    ECONNRESET: HUNG_UP,
    EPIPE: HUNG_UP,
    UND_ERR_SOCKET: HUNG_UP,
    EHOSTUNREACH: UNREACHABLE,
    ENETUNREACH: UNREACHABLE,
    EAFNOSUPPORT: UNREACHABLE,
    UND_ERR_INVALID_ARG: 'A request header is not valid',
  },
  tls: {
    CERT_HAS_EXPIRED: 'The certificate has expired',
    CERT_NOT_YET_VALID: 'The certificate is not valid yet',
    ERR_TLS_CERT_ALTNAME_INVALID: 'The certificate is for another host name',
    DEPTH_ZERO_SELF_SIGNED_CERT: UNTRUSTED,
    SELF_SIGNED_CERT_IN_CHAIN: UNTRUSTED,
    UNABLE_TO_GET_ISSUER_CERT_LOCALLY: UNTRUSTED,
    UNABLE_TO_VERIFY_LEAF_SIGNATURE: UNTRUSTED,
    ERR_SSL_WRONG_VERSION_NUMBER: 'The receiver does not speak TLS on this port',
  },
};

const vagueReasons: Record<Step, string> = {
  dns: 'The host name could not be looked up',
  connection: 'The connection failed',
  tls: 'The TLS handshake failed',
};
