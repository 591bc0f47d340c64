import { isatty } from 'node:tty';
import { pino, destination, type Logger } from 'pino';
import pretty from 'pino-pretty';

export type Log = Logger;

/** Goes to standard error: readable in a terminal, JSON anywhere else. */
export const log: Log = pino(
  { base: null },
  isatty(2) ? pretty({ destination: 2, sync: true, singleLine: true }) : destination({ dest: 2, sync: true }),
);

/** Errors are logged by message only: database errors carry their query's parameters, which hold users' data. */
export function describeError(error: unknown): string {
  if (error instanceof AggregateError && error.errors.length > 0) return describeError(error.errors[0]);
  return error instanceof Error ? error.message : String(error);
}
