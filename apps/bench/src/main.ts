import { mkdir, writeFile } from 'node:fs/promises';
import { resolve } from 'node:path';
import { chart } from './chart.ts';
import { compareCliPublish } from './cli-publish.ts';
import { measureIdle } from './idle.ts';
import { measureLargeLog } from './large-log/large-log.ts';
import { measure } from './measure.ts';
import { parseOptions, type Options } from './options.ts';
import { compareReceivers } from './receivers/compare.ts';
import { json, table, type Result } from './report.ts';
import { scenarioFor } from './scenarios.ts';
import { measureServiceCost } from './service-cost.ts';
import { soak } from './soak.ts';

const interruption = new AbortController();
for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP']) {
  process.on(signal, () => interruption.abort(new Error(`Stopped by ${signal}.`)));
}

try {
  const options = parseOptions(process.argv);
  if (process.platform !== 'linux') throw new Error('The benchmark reads /proc, so it runs only on Linux.');
  if (options.receivers) console.log(await compareReceivers(options, interruption.signal));
  else if (options.cliPublish) console.log(await compareCliPublish(options, interruption.signal));
  else if (options.largeLog) await measureLargeLog(options, interruption.signal);
  else if (options.serviceCost) console.log(await measureServiceCost(options, interruption.signal));
  else if (options.idle) console.log(await measureIdle(options, interruption.signal));
  else if (options.soak) console.log(await soak(options, options.soak, interruption.signal));
  else {
    const results = await run(options);
    console.log((options.json ? json : table)(results));
    if (options.chart) await writeFile(options.chart, chart(results));
  }
} catch (error) {
  console.error(`The benchmark failed. ${error instanceof Error ? error.message : String(error)}`);
  process.exitCode = 1;
}

/** Senders take turns within each scenario, so that a machine whose speed drifts treats them alike. */
async function run(options: Options): Promise<Result[]> {
  const plan = options.scenarios.flatMap((scenario) =>
    options.senders.flatMap((sender) => {
      const standIn = scenarioFor(sender, scenario);
      const leftOut = !standIn || (standIn !== scenario && options.scenarios.includes(standIn));
      return leftOut ? [] : { sender, scenario: standIn, rounds: [] as Result['rounds'] };
    }),
  );
  if (options.profile) await mkdir(options.profile, { recursive: true });

  for (let round = 1; round <= options.rounds; round++) {
    for (const { sender, scenario, rounds } of plan) {
      console.error(`Round ${round} of ${options.rounds}: ${scenario.name} on ${sender.name}`);
      const profileFile = options.profile && resolve(options.profile, `${sender.name}-${scenario.name}-${round}`);
      const settings = { warmUpSeconds: options.warmUp, windowSeconds: options.duration, profileFile };
      const figures = await measure(sender, scenario, settings, interruption.signal);
      console.error(`  ${Math.round(figures.deliveriesPerSecond)} a second; ${figures.deliveries} deliveries checked`);
      rounds.push(figures);
    }
  }
  return plan.map((entry) => ({ ...entry, sender: entry.sender.name }));
}
