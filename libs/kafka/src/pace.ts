import { sleep } from '@godwit/runtime';

const HURRIED_MS = 40;

/**
 * Spaces out a consumer's rounds of fetching and handling, so that more gathers for each. Unlike a large `minBytes`,
 * it adds no wait for a quiet topic, and none for a consumer that is behind.
 */
export class Pace {
  private roundAt = 0;
  private newRound = false;

  constructor(private readonly intervalMs: number) {}

  fetched(): void {
    this.newRound = true;
  }

  async beforeBatch(behind: boolean, hurried = false): Promise<void> {
    if (behind) this.roundAt = 0;
    else if (this.newRound) {
      const waitMs = this.roundAt + (hurried ? HURRIED_MS : this.intervalMs) - Date.now();
      if (waitMs > 0) await sleep(waitMs);
      this.roundAt = Date.now();
    }
    this.newRound = false;
  }
}
