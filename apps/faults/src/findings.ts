/** What one trial measured, and which promises it saw broken. */
export class Findings {
  readonly figures: Record<string, number | string> = {};
  readonly broken: string[] = [];
  /** Kept apart, because an overloaded machine misses these too. */
  readonly tooSlow: string[] = [];

  /** `tell` hears each figure at once, since a trial takes minutes. */
  constructor(private readonly tell?: (line: string) => void) {}

  note(name: string, value: number | string): void {
    this.figures[name] = typeof value === 'number' ? Math.round(value) : value;
    this.tell?.(`${name}: ${this.figures[name]}`);
  }

  /** Each of `cases` breaks a promise. */
  forbid(name: string, cases: string[]): void {
    if (cases.length > 0) this.broken.push(`${name}: ${cases.length}, such as ${cases.slice(0, 3).join('; ')}`);
  }

  limit(name: string, value: number, most: number): void {
    this.note(name, value);
    if (value > most) this.tooSlow.push(`${name}: ${Math.round(value)}, where ${Math.round(most)} is the most`);
  }
}
