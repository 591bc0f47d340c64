import { once } from 'node:events';
import { createServer, type RequestListener } from 'node:http';
import { collectDefaultMetrics, register } from '@prometheus-io/client';
import { gauge, metricsOfProcess } from './metrics.ts';
import type { RunningService, ServiceContext, StartService } from './service.ts';
import { listenError } from './startup-error.ts';

/** Serves the probes for a process that has no gateway to serve them. */
export const startProbeServer: StartService = ({ settings: { host, port }, readiness }) =>
  listen(host, port, 'GODWIT_PORT', (request, response) => {
    const answer = (status: number, body: object) =>
      response.writeHead(status, { 'content-type': 'application/json' }).end(JSON.stringify(body));
    if (request.url === '/healthz') answer(200, { alive: true });
    else if (request.url === '/readyz')
      void readiness.report().then((report) => answer(report.ready ? 200 : 503, report));
    else answer(404, {});
  });

/** Serves this process's metrics to Prometheus. */
export function startMetricsServer({ settings, readiness }: ServiceContext, port: number): Promise<RunningService> {
  collectDefaultMetrics();
  gauge('godwit_ready', 'Whether the process can do its work', async () => Number((await readiness.report()).ready));
  // Scrapers share one reading, since it needs no key and asks Kafka and PostgreSQL.
  let reading: Promise<string> | undefined;
  return listen(settings.host, port, 'GODWIT_METRICS_PORT', (request, response) => {
    if (request.url !== '/metrics') return void response.writeHead(404).end();
    (reading ??= metricsOfProcess().finally(() => (reading = undefined))).then(
      (text) => response.writeHead(200, { 'content-type': register.contentType }).end(text),
      () => response.writeHead(500).end(),
    );
  });
}

async function listen(host: string, port: number, variable: string, answer: RequestListener): Promise<RunningService> {
  const server = createServer(answer);
  await once(server.listen(port, host), 'listening').catch((error: unknown) => {
    throw listenError(error, host, port, variable);
  });
  return {
    close() {
      const closed = server[Symbol.asyncDispose]();
      // A prober that asks again and again would keep its connection from ever being idle.
      server.closeAllConnections();
      return closed;
    },
  };
}
