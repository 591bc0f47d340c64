import {
  describeError,
  log,
  Readiness,
  sleep,
  startMetricsServer,
  startProbeServer,
  within,
  type RunningService,
  type Settings,
} from '@godwit/runtime';
import { serviceNames, type ServiceName, type Starter } from './services.ts';

/** What a service gets for stopping, beyond the requests under way. It runs out only while a server is away. */
const STOP_MARGIN_MS = 15_000;
const READINESS_POLL_MS = 50;
const REMINDER_INTERVAL_MS = 15_000;

/** Starts the named services in this process, and resolves once all are ready. */
export async function startServices(
  names: ServiceName[],
  start: Starter,
  settings: Settings,
  onStop: AsyncDisposableStack,
): Promise<void> {
  const context = { settings, readiness: new Readiness() };
  if (!names.includes('gateway')) onStop.adopt(await startProbeServer(context), (probes) => probes.close());

  const started = new Map<ServiceName, RunningService>();
  let starting = true;
  // Otherwise a probe that comes before the slowest service has added its checks would pass.
  context.readiness.watch('start-up', () => !starting);
  if (settings.metricsPort)
    onStop.adopt(await startMetricsServer(context, settings.metricsPort), (metrics) => metrics.close());
  onStop.defer(() => stopInOrder(started, settings.requestTimeoutMs + STOP_MARGIN_MS));
  await Promise.all([...new Set(names)].map(async (name) => started.set(name, await start(name, context))));
  starting = false;
  await untilReady(context.readiness);
}

async function stopInOrder(started: Map<ServiceName, RunningService>, timeoutMs: number): Promise<void> {
  for (const name of serviceNames) {
    const service = started.get(name);
    if (!service) continue;
    await within(timeoutMs, service.close()).catch((error: unknown) => {
      log.error({ error: describeError(error) }, `The ${name} did not stop cleanly`);
      process.exitCode = 1;
    });
  }
}

async function untilReady(readiness: Readiness): Promise<void> {
  let remindedAt = Date.now();
  for (let report = await readiness.report(); !report.ready; report = await readiness.report()) {
    if (Date.now() - remindedAt > REMINDER_INTERVAL_MS) {
      remindedAt = Date.now();
      log.warn({ waiting_for: report.waiting_for }, 'Not ready yet');
    }
    await sleep(READINESS_POLL_MS);
  }
}
