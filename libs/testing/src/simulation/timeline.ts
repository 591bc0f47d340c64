export const SECOND = 1000;
export const MINUTE = 60 * SECOND;
export const HOUR = 60 * MINUTE;
export const DAY = 24 * HOUR;

/** Virtual time and seeded chance: all that a simulation knows of either, so a seed repeats a run exactly. */
export class Timeline {
  now = Date.UTC(2030, 0, 1);
  /** The latest first. */
  private readonly planned: { at: number; action: () => void }[] = [];
  private state: number;

  constructor(seed: number) {
    this.state = Math.imul(seed, 0x9e3779b1) | 1;
  }

  /** From 0 up to 1, by xorshift. */
  readonly random = (): number => {
    this.state ^= this.state << 13;
    this.state ^= this.state >>> 17;
    this.state ^= this.state << 5;
    return (this.state >>> 0) / 2 ** 32;
  };

  chance(probability: number): boolean {
    return this.random() < probability;
  }

  upTo(most: number): number {
    return Math.floor(this.random() * (most + 1));
  }

  pick<T>(choices: readonly T[]): T {
    return choices[this.upTo(choices.length - 1)] as T;
  }

  after(waitMs: number, action: () => void): void {
    const at = this.now + Math.max(waitMs, 0);
    this.planned.splice(this.planned.findLastIndex((other) => other.at > at) + 1, 0, { at, action });
  }

  /** Until nothing is planned. */
  run(): void {
    for (let next = this.planned.pop(); next; next = this.planned.pop()) {
      this.now = next.at;
      next.action();
    }
  }
}
