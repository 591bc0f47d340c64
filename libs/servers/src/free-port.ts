import { randomInt } from 'node:crypto';
import { createSocket } from 'node:dgram';
import { once } from 'node:events';
import { createServer } from 'node:net';
import { StartupError } from '@godwit/runtime/startup-error';

/** Outgoing connections get ports from 32768 up, and so cannot take one of these while its server is down. */
const PORTS = [10_000, 32_768] as const;
const MOST_TRIES = 200;

/**
 * A free TCP port on loopback. This process keeps the UDP port of the same number for as long as it lives, which
 * stops every Godwit on the machine from picking it again.
 */
export async function freePort(): Promise<number> {
  for (let tries = 0; tries < MOST_TRIES; tries++) {
    const port = randomInt(...PORTS);
    const claim = createSocket('udp4');
    try {
      await once(claim.bind(port, '127.0.0.1'), 'listening');
      const probe = createServer().listen(port, '127.0.0.1');
      await once(probe, 'listening');
      await once(probe.close(), 'close');
      claim.unref();
      return port;
    } catch {
      claim.close();
    }
  }
  throw new StartupError(`No port from ${PORTS[0]} to ${PORTS[1]} is free: check that 127.0.0.1 is up.`);
}
