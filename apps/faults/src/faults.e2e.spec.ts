import { twoCrashes } from './faults/crashes.ts';
import { Findings } from './findings.ts';
import { runTrial } from './run-trial.ts';

const cleanUp = new AsyncDisposableStack();
afterAll(() => cleanUp.disposeAsync());

it('D7, D13: kill -9 under load loses nothing, and leaves one row an attempt and one chain a delivery', async () => {
  const findings = new Findings();
  await runTrial(twoCrashes, 1, {}, findings, cleanUp);

  expect(findings.broken).toEqual([]);
  expect(findings.figures['events accepted']).toBeGreaterThan(100);
}, 300_000);
