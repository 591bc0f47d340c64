import { EXIT, Failure } from './failure.ts';
import { note } from './output.ts';

const STOP_SIGNALS = ['SIGINT', 'SIGTERM', 'SIGHUP'];

/** What every client command is given. */
export interface ClientOptions {
  org?: string;
  json?: true;
  /** Its reason is a {@link Failure}. */
  signal: AbortSignal;
}

/** The life of a client command: it is told when to stop, and its failure becomes a message and an exit code. */
export async function runClient(command: (signal: AbortSignal) => Promise<void>): Promise<void> {
  const stopping = new AbortController();
  const interrupt = () => stopping.abort(new Failure('Interrupted.', EXIT.interrupted));
  for (const signal of STOP_SIGNALS) process.on(signal, interrupt);
  // Where the launcher stays as the parent, it is the process that users kill.
  process.on('disconnect', interrupt).channel?.unref();
  process.stderr.on('error', () => undefined);
  process.stdout.on('error', (error: NodeJS.ErrnoException) => {
    // A reader such as `head` has seen enough.
    if (error.code === 'EPIPE') stopping.abort(new Failure('', 0));
    else stopping.abort(new Failure(`Cannot write the output: ${error.message}`));
    process.exitCode ||= (stopping.signal.reason as Failure).exitCode;
  });

  try {
    await command(stopping.signal);
  } catch (thrown) {
    const error: unknown = stopping.signal.aborted && !(thrown instanceof Failure) ? stopping.signal.reason : thrown;
    if (!(error instanceof Failure)) throw error;
    if (error.message) for (const line of [error.message, ...error.advice]) note(line);
    process.exitCode = error.exitCode;
  } finally {
    for (const signal of STOP_SIGNALS) process.off(signal, interrupt);
  }
}
