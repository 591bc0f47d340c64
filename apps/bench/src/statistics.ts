/** The smallest value that `percent` of all values do not exceed. */
export function percentile(values: number[], percent: number): number | undefined {
  return Float64Array.from(values).sort()[Math.ceil((values.length * percent) / 100) - 1];
}

export function mean(values: number[]): number | undefined {
  return values.length === 0 ? undefined : sum(values) / values.length;
}

export function sum(values: number[]): number {
  return values.reduce((total, value) => total + value, 0);
}
