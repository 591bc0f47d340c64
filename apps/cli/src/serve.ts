import { setFlagsFromString } from 'node:v8';
import { SetupError } from '@godwit/launcher';
import { log, StartupError } from '@godwit/runtime';
import { killServers } from '@godwit/servers';

/** npm and the launcher each pass on the Ctrl-C that this process also gets from the terminal. */
const DUPLICATE_SIGNAL_MS = 500;

/**
 * The life of a serving process: runs `start`, waits for a signal, a failure or `stop`, undoes what `start` has put
 * on `onStop` (the last first), and exits. A signal does not wait for `start` to finish.
 */
export async function serve(start: (onStop: AsyncDisposableStack, stop: () => void) => Promise<void>): Promise<never> {
  // V8 frees young buffers once they reach four times this. By default that is later than the 64 MiB at which it marks
  // its whole heap, which took a quarter of the CPU with large events.
  setFlagsFromString('--scavenger-max-new-space-capacity-mb=4');
  const onStop = new AsyncDisposableStack();
  const stopping = new AbortController();
  const stopRequested = new Promise((resolve) => stopping.signal.addEventListener('abort', resolve));

  const fail = (error: unknown) => {
    // Stopping pulls the ground from under whatever is still starting.
    if (stopping.signal.aborted) {
      log.debug(explain(error));
      return;
    }
    console.error(explain(error));
    process.exitCode = 1;
    stopping.abort();
  };
  process.on('uncaughtException', fail).on('unhandledRejection', fail);
  // A closed terminal or pipe must not cut the drain short.
  for (const output of [process.stdout, process.stderr]) output.on('error', () => undefined);
  onStopSignal(() => stopping.abort());
  endWithLauncher();

  start(onStop, () => stopping.abort()).catch(fail);
  await stopRequested;
  await onStop.disposeAsync().catch((error: unknown) => {
    console.error(explain(error));
    process.exitCode = 1;
  });
  return exitNow();
}

function onStopSignal(stop: () => void): void {
  let firstAt: number | undefined;
  for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP'])
    process.on(signal, () => {
      if (firstAt === undefined) {
        firstAt = performance.now();
        stop();
        log.info('Stopping once the requests under way have finished. Press Ctrl-C again to stop at once.');
      } else if (performance.now() - firstAt > DUPLICATE_SIGNAL_MS) void exitNow(130);
    });
}

/** Where the launcher stays as the parent, its process id is the one that users know, and kill. */
function endWithLauncher(): void {
  if (!process.send) return;
  if (process.connected) process.on('disconnect', () => void exitNow(1));
  else void exitNow(1);
}

async function exitNow(code?: number): Promise<never> {
  await killServers();
  process.exit(code ?? process.exitCode);
}

/** An error's other properties stay out, since a database error carries users' data in them. */
function explain(error: unknown): string {
  if (error instanceof StartupError || error instanceof SetupError) return error.message;
  return (error instanceof Error && error.stack) || String(error);
}
