/** Counts what is in use, in all and by each holder. */
export class Allowance {
  private used = 0;
  private readonly held = new Map<string, number>();

  constructor(
    private readonly most: number,
    private readonly mostEach: number,
  ) {}

  /** Takes nothing, and answers false, if that would pass a limit. */
  take(holder: string, amount: number): boolean {
    const held = (this.held.get(holder) ?? 0) + amount;
    if (held > this.mostEach || this.used + amount > this.most) return false;
    this.used += amount;
    this.held.set(holder, held);
    return true;
  }

  giveBack(holder: string, amount: number): void {
    const held = (this.held.get(holder) ?? 0) - amount;
    this.used -= amount;
    if (held > 0) this.held.set(holder, held);
    else this.held.delete(holder);
  }
}
