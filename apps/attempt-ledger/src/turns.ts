/** Bounds how many jobs of each key run at once, and how many may wait for that. */
export class Turns {
  private readonly lines = new Map<string, { running: number; waiting: (() => void)[] }>();

  constructor(
    private readonly mostRunning: number,
    private readonly mostWaiting: number,
  ) {}

  async take<T>(key: string, job: () => Promise<T>): Promise<T> {
    const line = this.lines.get(key) ?? { running: 0, waiting: [] };
    this.lines.set(key, line);
    if (line.running < this.mostRunning) line.running++;
    else if (line.waiting.length < this.mostWaiting) await new Promise<void>((resolve) => line.waiting.push(resolve));
    else throw new Error('Too many reads are waiting.');
    try {
      return await job();
    } finally {
      const next = line.waiting.shift();
      if (next) next();
      else if (--line.running === 0) this.lines.delete(key);
    }
  }
}
