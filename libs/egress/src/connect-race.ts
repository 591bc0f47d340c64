import { connect, isIPv6, type Socket } from 'node:net';
import { networkInterfaces } from 'node:os';
import { codeOf, faultOf, type Fault } from './fault.ts';

/**
 * Connects to whichever address accepts first, starting one more whenever the last has failed or had its head start.
 * Node's own `autoSelectFamily` gives an address up when it starts the next, so a distant receiver never connects.
 */
export function connectToAny(addresses: readonly string[], port: number, signal: AbortSignal): Promise<Socket> {
  return new Promise((resolve, reject) => {
    signal.throwIfAborted();
    const waiting = inTurns(addresses).slice(0, MAX_ADDRESSES);
    const racing = new Set<Socket>();
    let headStart: NodeJS.Timeout | undefined;
    let fault: Fault | undefined;

    function endRace(): void {
      clearTimeout(headStart);
      signal.removeEventListener('abort', abort);
      for (const socket of racing) socket.destroy();
    }

    function abort(): void {
      endRace();
      reject(signal.reason as Error);
    }

    function startNext(): void {
      clearTimeout(headStart);
      const address = waiting.shift();
      if (address === undefined) return;
      headStart = setTimeout(startNext, HEAD_START_MS);

      const socket = connect({ host: address, port, noDelay: true });
      const onError = (error: Error) => {
        racing.delete(socket);
        // The first cause is reported, unless one was ours: that address might have worked.
        const latest = connectFault(error, address);
        if (!fault || latest.kind === 'unsent') fault = latest;
        startNext();
        if (racing.size > 0) return;
        endRace();
        reject(fault);
      };
      racing.add(socket);
      socket.once('error', onError).once('connect', () => {
        racing.delete(socket);
        endRace();
        // Whoever reads the socket next also sees its errors; one that comes before must not end the process.
        resolve(socket.off('error', onError).on('error', () => undefined));
      });
    }

    signal.addEventListener('abort', abort);
    startNext();
  });
}

const HEAD_START_MS = 250;
const MAX_ADDRESSES = 8;

/** The two families in turns, from IPv4, which more senders and receivers have working. */
function inTurns(addresses: readonly string[]): string[] {
  const ipv6 = addresses.filter((address) => isIPv6(address));
  const ipv4 = addresses.filter((address) => !isIPv6(address));
  return [...ipv4.flatMap((address) => [address, ...ipv6.splice(0, 1)]), ...ipv6];
}

/** A machine without IPv6 gives the same code as one without a free port, but waiting does not cure it. */
function connectFault(error: Error, address: string): Fault {
  const lacksFamily = codeOf(error) === 'EADDRNOTAVAIL' && isIPv6(address) && !hasIpv6SourceFor(address);
  return faultOf(lacksFamily ? { code: 'EAFNOSUPPORT' } : error, 'connection');
}

function hasIpv6SourceFor(address: string): boolean {
  try {
    return Object.values(networkInterfaces())
      .flat()
      .some((own) => own?.family === 'IPv6' && !own.scopeid && own.internal === (address === '::1'));
  } catch {
    // Some sandboxes forbid the list.
    return false;
  }
}
