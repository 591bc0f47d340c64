import { randomInt } from 'node:crypto';
import { once } from 'node:events';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';

const OUTAGE_MS = 4000;
const FLAKY_ONE_IN = 15;

/** The receivers of all sample customers, which print nothing. Answers their origin. */
export async function startSampleReceiver(): Promise<string> {
  const mendedAt = Date.now() + OUTAGE_MS;
  const answerTo = (path: string): [status: number, body: string] => {
    if (path.startsWith('/broken/')) return [404, '{"error":"No such route"}'];
    if (path.startsWith('/mended/') && Date.now() < mendedAt) return [502, 'Bad Gateway'];
    if (path.startsWith('/flaky/') && randomInt(FLAKY_ONE_IN) === 0) return [503, '{"error":"The database is busy"}'];
    return [200, '{"received":true}'];
  };
  const server = createServer((request, response) => {
    const [status, body] = answerTo(request.resume().url ?? '');
    setTimeout(() => response.writeHead(status).end(body), randomInt(15, 90));
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  return `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
}
