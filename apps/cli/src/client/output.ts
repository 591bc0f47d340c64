import { styleText } from 'node:util';
import { printable } from '../terminal-text.ts';

type Cell = string | number | null | undefined;
/** By heading. Free text goes last, where its width does not matter. */
export type Columns<Row> = Record<string, (row: Row) => Cell>;

const GAP = '  ';
const LEAST_LAST_WIDTH = 30;
const COLOURS = new Map<string, 'green' | 'yellow' | 'red'>([
  ...['active', 'delivered', 'completed', 'up', 'verified'].map((word) => [word, 'green'] as const),
  ...['degraded', 'pending', 'missed', 'unknown', 'queued', 'running'].map((word) => [word, 'yellow'] as const),
  ...['paused', 'failed', 'stopped', 'down', 'refused'].map((word) => [word, 'red'] as const),
]);

/** Prints rows as they come, in columns that widen when they have to, or as JSON lines. */
export class Table<Row> {
  private readonly widths: number[] = [];

  constructor(
    private readonly columns: Columns<Row>,
    private readonly json?: boolean,
  ) {}

  print(rows: Row[]): void {
    if (this.json) rows.forEach(printJson);
    if (this.json || rows.length === 0) return;
    const headings = this.widths.length === 0 ? [Object.keys(this.columns)] : [];
    const lines = rows.map((row) => Object.values(this.columns).map((cell) => show(cell(row))));
    for (const cells of [...headings, ...lines])
      cells.forEach((cell, column) => (this.widths[column] = Math.max(this.widths[column] ?? 0, cell.length)));
    for (const cells of headings) console.log(styleText('bold', this.align(cells)));
    for (const cells of lines) console.log(this.align(cells));
  }

  private align(cells: string[]): string {
    const first = cells.slice(0, -1);
    const used = this.widths.slice(0, -1).reduce((sum, width) => sum + width + GAP.length, 0);
    const room = process.stdout.isTTY ? Math.max(process.stdout.columns - used, LEAST_LAST_WIDTH) : Infinity;
    const padded = first.map((cell, column) => coloured(cell) + ' '.repeat((this.widths[column] ?? 0) - cell.length));
    return [...padded, coloured(shorten(cells.at(-1) ?? '', room))].join(GAP).trimEnd();
  }
}

/** Prints one thing: as JSON, or those of `fields` that have a value. */
export function printOne(value: object, fields: Record<string, Cell>, json: boolean | undefined): void {
  if (json) {
    printJson(value);
    return;
  }
  const shown = Object.entries(fields).filter(([, cell]) => cell !== undefined && cell !== null);
  const width = Math.max(...shown.map(([label]) => label.length));
  for (const [label, cell] of shown) console.log(styleText('bold', label.padEnd(width)) + GAP + coloured(show(cell)));
}

/** What `printable` adds are JSON's own escapes, so the value stays the same. */
export function printJson(value: unknown): void {
  console.log(printable(JSON.stringify(value)));
}

/** Words for people go to standard error, which keeps standard output fit for scripts. */
export function note(text: string): void {
  console.error(printable(text));
}

export function coloured(word: string): string {
  const colour = COLOURS.get(word);
  return colour ? styleText(colour, word) : word;
}

export function count(number: number, noun?: string): string {
  // toLocaleString would load locale data, which costs a command a tenth of its time.
  const digits = String(Math.round(number)).replace(/\B(?=(\d{3})+$)/g, ',');
  return noun ? `${digits} ${noun}${number === 1 ? '' : 's'}` : digits;
}

/** A time of the API, to the second. */
export function shortTime(time: string | null): string | undefined {
  return time?.replace(/\.\d+Z$/, 'Z');
}

function show(cell: Cell): string {
  return typeof cell === 'number' ? count(cell) : printable(cell ?? '-');
}

function shorten(text: string, width: number): string {
  return text.length > width ? `${text.slice(0, width - 1).toWellFormed()}…` : text;
}
