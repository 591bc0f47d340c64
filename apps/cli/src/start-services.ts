import { log, Readiness, sleep, startMetricsServer, startProbeServer, type Settings } from '@godwit/runtime';
import { ServiceGroup, type Member } from './service-group.ts';

const READINESS_POLL_MS = 50;
const REMINDER_INTERVAL_MS = 15_000;

/** Starts the services of this process, and resolves once all are ready. */
export async function startServices(
  members: Member[],
  settings: Settings,
  onStop: AsyncDisposableStack,
): Promise<void> {
  const context = { settings, readiness: new Readiness() };
  const group = new ServiceGroup(members, context);
  if (!members.some(({ name }) => name === 'gateway'))
    onStop.adopt(await startProbeServer(context), (probes) => probes.close());
  if (settings.metricsPort)
    onStop.adopt(await startMetricsServer(context, settings.metricsPort), (metrics) => metrics.close());
  onStop.defer(async () => {
    if (!(await group.stop())) process.exitCode = 1;
  });
  await group.start();
  await untilReady(context.readiness);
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
