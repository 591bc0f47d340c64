import { createReadStream, fstatSync, openSync } from 'node:fs';
import { addAbortSignal, type Readable } from 'node:stream';
import type { Api } from '../api.ts';
import { EXIT, Failure, messageOf } from '../failure.ts';
import { count, note, printJson } from '../output.ts';
import { Progress } from '../progress.ts';
import type { ClientOptions } from '../run-client.ts';
import { Batches } from './batches.ts';
import { eventReader } from './line-event.ts';
import { BadLine, readLines } from './lines.ts';

const CHUNK_BYTES = 256 * 1024;

interface Run extends ClientOptions {
  idempotencyKey: string;
  fromLine: number;
}

/** Publishes a file, or standard input, up to its end or the first line that cannot be published. */
export async function publishLines(api: Api, file: string | undefined, run: Run): Promise<void> {
  const { input, sizeBytes } = open(file);
  // Otherwise V8 goes on enlarging its young generation during a long run, although little in it lives.
  process.getBuiltinModule('node:v8').setFlagsFromString('--semi-space-growth-factor=1');
  // Said first, because after a crash nothing can be said.
  note(`If this is cut short, repeat it with --idempotency-key ${run.idempotencyKey} and nothing is published twice.`);

  using progress = new Progress();
  const startedAt = performance.now();
  const seconds = () => (performance.now() - startedAt) / 1000;
  const showProgress = () =>
    progress.show(
      `${count(batches.published, 'event')}, ${count(batches.published / seconds())} a second`,
      sizeBytes ? (batches.lastPublished?.endByte ?? 0) / sizeBytes : undefined,
    );
  const batches: Batches = new Batches(api, showProgress, () => input.destroy());

  let failure: Failure | undefined;
  try {
    // What was read before a bad line is still published, and a failure of that comes first.
    await feed(addAbortSignal(run.signal, input), batches, run).finally(() => batches.sent);
  } catch (error) {
    const cause: unknown = run.signal.aborted ? run.signal.reason : error;
    failure = cause instanceof Failure ? cause : new Failure(`Cannot read the input: ${messageOf(cause)}`);
  }
  progress[Symbol.dispose]();

  const { published, lastPublished, lastDoubtfulLine } = batches;
  const afterPublished = lastPublished ? lastPublished.line + 1 : run.fromLine;
  const nextLine = failure instanceof BadLine ? Math.max(failure.line, run.fromLine) : afterPublished;
  if (run.json)
    printJson({
      published,
      idempotency_key: run.idempotencyKey,
      ...(failure && { error: failure.message, next_line: nextLine }),
    });
  else if (!failure) console.log(`Published ${count(published, 'event')} in ${seconds().toFixed(1)} s.`);
  if (!failure) return;

  const firstUnsent = Math.max(nextLine, lastDoubtfulLine + 1);
  throw new Failure(failure.message, failure.exitCode, [
    `Published:     ${lastPublished ? `${count(published, 'event')}, from ${lines(run.fromLine, lastPublished.line)}` : 'nothing'}`,
    ...(firstUnsent > nextLine ? [`Not certain:   ${lines(nextLine, lastDoubtfulLine)}`] : []),
    `Not published: line ${firstUnsent} and all after it, unless an earlier run sent them`,
    `To go on, ${failure instanceof BadLine ? 'correct that line and ' : ''}repeat the command with:`,
    `  --idempotency-key ${run.idempotencyKey} --from-line ${nextLine}`,
  ]);
}

async function feed(input: Readable, batches: Batches, { idempotencyKey, org, fromLine }: Run): Promise<void> {
  const eventOf = eventReader(idempotencyKey, org);
  for await (const lines of readLines(input)) {
    for (const line of lines) {
      const event = line.number < fromLine ? undefined : eventOf(line);
      const room = event && batches.add(event);
      if (room) await room;
    }
  }
}

/** A pipe has no size. */
function open(file: string | undefined): { input: Readable; sizeBytes: number } {
  try {
    const fd = file === undefined ? 0 : openSync(file, 'r');
    const stats = fstatSync(fd);
    if (stats.isDirectory()) throw new Error('it is a folder');
    const input = file === undefined ? process.stdin : createReadStream(file, { fd, highWaterMark: CHUNK_BYTES });
    return { input, sizeBytes: stats.isFile() ? stats.size : 0 };
  } catch (error) {
    throw new Failure(`Cannot read ${file ?? 'the input'}: ${messageOf(error)}`, EXIT.usage);
  }
}

function lines(first: number, last: number): string {
  return first === last ? `line ${first}` : `lines ${first} to ${last}`;
}
