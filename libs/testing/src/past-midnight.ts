import { setTimeout } from 'node:timers/promises';

const DAY_MS = 86_400_000;

/** For tests of what resets at midnight UTC: waits it out, if it comes within `ms`. */
export async function pastMidnight(ms = 60_000): Promise<void> {
  const leftMs = DAY_MS - (Date.now() % DAY_MS);
  if (leftMs < ms) await setTimeout(leftMs + 1000);
}
