import { isIPv6 } from 'node:net';
import type { Settings } from './settings.ts';

/** What links to the dashboard start with. */
export function publicUrlOf(settings: Settings): string {
  return settings.publicUrl ?? localUrl(settings);
}

/** Where this machine reaches its own gateway. */
export function localUrl({ host, port }: Settings): string {
  const reachable = host === '0.0.0.0' || host === '::' ? '127.0.0.1' : host;
  return `http://${isIPv6(reachable) ? `[${reachable}]` : reachable}:${port}`;
}
