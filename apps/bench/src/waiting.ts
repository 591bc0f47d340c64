import { setTimeout } from 'node:timers/promises';

const POLL_MS = 50;

/** Answers whether `done` came true in time. */
export async function cameTrue(
  done: () => boolean | Promise<boolean>,
  withinMs: number,
  signal: AbortSignal,
): Promise<boolean> {
  const deadlineMs = performance.now() + withinMs;
  while (!(await done())) {
    if (performance.now() > deadlineMs) return false;
    await sleep(POLL_MS, signal);
  }
  return true;
}

/** Rejects with the signal's own reason, which names what went wrong. */
export async function sleep(ms: number, signal: AbortSignal): Promise<void> {
  await setTimeout(ms, undefined, { signal }).catch(() => undefined);
  signal.throwIfAborted();
}

/** Does `work` for every item, a few at once. */
export async function forEachAtOnce<T>(items: T[], atOnce: number, work: (item: T) => Promise<unknown>): Promise<void> {
  const remaining = items.values();
  const worker = async (): Promise<void> => {
    for (const item of remaining) await work(item);
  };
  await Promise.all(Array.from({ length: atOnce }, worker));
}
