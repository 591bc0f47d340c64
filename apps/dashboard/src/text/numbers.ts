export function count(value: number): string {
  return value.toLocaleString('en');
}

export function counted(value: number, noun: string): string {
  return `${count(value)} ${noun}${value === 1 ? '' : 's'}`;
}

export function atLeast(value: { count: number; capped: boolean }): string {
  return `${count(value.count)}${value.capped ? '+' : ''}`;
}

/** Rounded down, so that 100% means no failure at all. */
export function successRate(delivered: number, failed: number): string {
  return delivered + failed === 0 ? '–' : `${Math.floor((1000 * delivered) / (delivered + failed)) / 10}%`;
}

export function duration(ms: number | null): string {
  if (ms === null) return '–';
  return ms < 1000 ? `${Math.round(ms)} ms` : `${Math.round(ms / 100) / 10} s`;
}

export function sum<Item>(items: Item[], valueOf: (item: Item) => number): number {
  return items.reduce((total, item) => total + valueOf(item), 0);
}
