import { once } from 'node:events';
import { createServer } from 'node:http';
import type { StartService } from './service.ts';
import { listenError } from './startup-error.ts';

/** Serves the probes for a process that has no gateway to serve them. */
export const startProbeServer: StartService = async ({ settings: { host, port }, readiness }) => {
  const server = createServer((request, response) => {
    const answer = (status: number, body: object) =>
      response.writeHead(status, { 'content-type': 'application/json' }).end(JSON.stringify(body));
    if (request.url === '/healthz') answer(200, { alive: true });
    else if (request.url === '/readyz')
      void readiness.report().then((report) => answer(report.ready ? 200 : 503, report));
    else answer(404, {});
  });
  await once(server.listen(port, host), 'listening').catch((error: unknown) => {
    throw listenError(error, host, port);
  });
  return { close: () => server[Symbol.asyncDispose]() };
};
