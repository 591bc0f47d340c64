import { totalUs } from './machine/cpu.ts';
import { warmUp } from './measure.ts';
import type { Options } from './options.ts';
import { align, format } from './report.ts';
import { single } from './scenarios.ts';
import { startGodwit, temporaryFolder } from './senders/godwit.sender.ts';
import { runTrial } from './trial.ts';
import { sleep } from './waiting.ts';

/** Until the connections to receivers have closed, and the compilers are done. */
const COOL_DOWN_MS = 35_000;
const WINDOW_SECONDS = 30;

/** What an install that has had traffic uses without any, and how soon it is ready when it is started again. */
export async function measureIdle(options: Options, interrupted: AbortSignal): Promise<string> {
  await using cleanUp = new AsyncDisposableStack();
  const home = await temporaryFolder(cleanUp);
  const sender = { start: (_: unknown, signal: AbortSignal) => startGodwit(home, ['up'], {}, signal) };
  const windowMs = (options.duration ?? WINDOW_SECONDS) * 1000;

  const shares = await runTrial(sender, single, interrupted, async (trial) => {
    await warmUp(trial, options.warmUp);
    await sleep(COOL_DOWN_MS, trial.signal);
    const before = trial.running.tree();
    await sleep(windowMs, trial.signal);
    const after = trial.running.tree();
    return [['node', 'kafka', 'postgres'], ['node'], ['kafka'], ['postgres']].map((parts) => {
      const [then = 0, now = 0] = [before, after].map((tree) =>
        totalUs(tree.filter(({ part }) => parts.includes(part))),
      );
      return format((now - then) / windowMs / 10, 1);
    });
  });

  const startedAtMs = performance.now();
  cleanUp.use(await sender.start(single, interrupted));
  return align([
    ['second start s', 'idle % of a core', 'Node', 'Kafka', 'PostgreSQL'],
    [format((performance.now() - startedAtMs) / 1000, 1), ...shares],
  ]);
}
