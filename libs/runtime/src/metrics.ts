import { Counter, Gauge, Histogram, register, Registry } from '@prometheus-io/client';
import { within } from './back-off.ts';
import { describeError, log } from './log.ts';

/* A process serves the metrics of the services that it has loaded. No label may hold an id or anything that users write. */

const READ_PATIENCE_MS = 4000;
const BUCKETS_SECONDS = [0.005, 0.025, 0.1, 0.25, 1, 2.5, 5, 15, 60, 300, 1800];

export interface Sample {
  labels: Record<string, string>;
  value: number;
}

type Metrics = Awaited<ReturnType<typeof register.getMetricsAsJSON>>;

const threads: (() => Promise<Metrics>)[] = [metricsOfThread];

export function metricsOfThread(): Promise<Metrics> {
  return register.getMetricsAsJSON();
}

export function addMetricsOf(thread: () => Promise<Metrics>): void {
  threads.push(thread);
}

/** The sums over all threads, in Prometheus's text format. */
export async function metricsOfProcess(): Promise<string> {
  return Registry.aggregate(await Promise.all(threads.map((read) => within(2 * READ_PATIENCE_MS, read())))).metrics();
}

export function counter<Label extends string = never>(
  name: string,
  help: string,
  labelNames: Label[] = [],
): Counter<Label> {
  return new Counter({ name, help, labelNames });
}

/** A counter for the path of a delivery: plain numbers, one for each value of its label, that a scrape reads. */
export function tally<Value extends string>(
  name: string,
  help: string,
  label: string,
  values: readonly Value[],
): Record<Value, number> {
  const counts = Object.fromEntries(values.map((value) => [value, 0])) as Record<Value, number>;
  new Counter({
    name,
    help,
    labelNames: [label],
    collect() {
      this.reset();
      for (const value of values) this.inc({ [label]: value }, counts[value]);
    },
  });
  return counts;
}

export function secondsHistogram<Label extends string = never>(
  name: string,
  help: string,
  labelNames: Label[] = [],
): Histogram<Label> {
  return new Histogram({ name, help, labelNames, buckets: BUCKETS_SECONDS });
}

/** Calls `read` at each scrape. Metrics matter most while a server is away, so a failure leaves out only this one. */
export function gauge(
  name: string,
  help: string,
  read: () => number | Promise<number | Sample[]>,
  labelNames: string[] = [],
): void {
  // A service that is started again in this process takes over.
  register.removeSingleMetric(name);
  new Gauge({
    name,
    help,
    labelNames,
    async collect() {
      const found = await within(READ_PATIENCE_MS, Promise.resolve().then(read)).catch((error: unknown) => {
        log.debug({ error: describeError(error) }, `The metrics lack ${name}`);
        return [];
      });
      this.reset();
      // Without labels, a gauge would start again at 0, which reads as all being well.
      this.remove({});
      if (typeof found === 'number') this.set(found);
      else for (const { labels, value } of found) this.set(labels, value);
    },
  });
}
