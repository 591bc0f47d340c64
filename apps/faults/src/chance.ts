import { hash } from 'node:crypto';

/** A number from 0 to below 1 for each question. It does not depend on the order of asking, which timing decides. */
export type Chance = (...question: (string | number)[]) => number;

export function seeded(seed: number): Chance {
  return (...question) => hash('sha256', [seed, ...question].join(), 'buffer').readUInt32BE() / 2 ** 32;
}
