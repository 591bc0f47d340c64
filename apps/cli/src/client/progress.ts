const BAR_WIDTH = 24;
const REDRAW_MS = 100;

/** One line on a terminal's standard error, which is gone at the end. Anywhere else it shows nothing. */
export class Progress implements Disposable {
  private line = '';
  private readonly timer = process.stderr.isTTY ? setInterval(() => this.draw(), REDRAW_MS) : undefined;

  /** `share` is from 0 to 1, or unknown. */
  show(text: string, share?: number): void {
    const done = Math.min(share ?? 0, 1);
    const bar = `${'█'.repeat(done * BAR_WIDTH).padEnd(BAR_WIDTH, '░')} ${Math.floor(done * 100)}%  `;
    this.line = (share === undefined ? '' : bar) + text;
  }

  [Symbol.dispose](): void {
    if (!this.timer) return;
    clearInterval(this.timer);
    this.line = '';
    this.draw();
  }

  private draw(): void {
    // A line that wraps could not be drawn over. Some terminals report no width.
    process.stderr.write(`\r${this.line.slice(0, (process.stderr.columns || 80) - 1)}\x1b[K`);
  }
}
