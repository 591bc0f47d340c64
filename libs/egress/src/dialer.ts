import { once } from 'node:events';
import { isIP, type Socket } from 'node:net';
import { connect, createSecureContext, type SecureContext } from 'node:tls';
import { LRUCache } from 'lru-cache';
import type { AddressGuard } from './address-guard.ts';
import { connectToAny } from './connect-race.ts';
import { Fault, faultOf } from './fault.ts';
import type { NameCache } from './name-cache.ts';
import type { Target } from './target.ts';

/** Opens every socket to a receiver. It dials only addresses that it has checked, never a name or a proxy (H9). */
export class Dialer {
  /** Shared, as making one costs more than a handshake. */
  private readonly secureContext: SecureContext;
  private readonly sessions = new LRUCache<string, Buffer>({ max: MAX_TLS_SESSIONS });

  constructor(
    private readonly guard: AddressGuard,
    private readonly names: NameCache,
    ca: string | undefined,
  ) {
    this.secureContext = createSecureContext({ ca });
  }

  /** Rejects with a {@link Fault}. An abort closes whatever is half open. */
  async dial(target: Target, signal: AbortSignal): Promise<Socket> {
    const addresses = await this.names.addressesOf(target.host).catch((error: unknown) => {
      throw faultOf(error, 'dns');
    });
    const permitted = addresses.filter((address) => this.guard.permits(address, target.secure));
    if (permitted.length === 0) throw new Fault('blocked_address', target.secure ? NOT_PUBLIC : NOT_HTTPS);

    const socket = await connectToAny(permitted, target.port, signal);
    return target.secure ? this.secure(socket, target, signal) : socket;
  }

  private async secure(plain: Socket, { host, origin }: Target, signal: AbortSignal): Promise<Socket> {
    const socket = connect({
      socket: plain,
      host,
      servername: isIP(host) ? undefined : host.replace(/\.$/, ''),
      secureContext: this.secureContext,
      session: this.sessions.get(origin),
      ALPNProtocols: ['http/1.1'],
      // Spelled out, or NODE_TLS_REJECT_UNAUTHORIZED could turn it off.
      rejectUnauthorized: true,
    });
    socket.on('session', (session: Buffer) => this.sessions.set(origin, session));
    socket.on('error', () => undefined);
    try {
      await once(socket, 'secureConnect', { signal });
      return socket;
    } catch (error) {
      socket.destroy();
      this.sessions.delete(origin);
      throw faultOf(error, 'tls');
    }
  }
}

const MAX_TLS_SESSIONS = 1000;
const NOT_PUBLIC = 'The host is a private or reserved address, so it was not called';
const NOT_HTTPS = 'Plain HTTP is not allowed to this host, so it was not called';
