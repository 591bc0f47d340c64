export const EXIT = { refused: 1, usage: 2, away: 3, badOutcome: 4, interrupted: 130 } as const;

/** An ordinary error, which is printed without a stack. */
export class Failure extends Error {
  constructor(
    message: string,
    readonly exitCode: number = EXIT.refused,
    /** Further lines, on what to do now. */
    readonly advice: string[] = [],
  ) {
    super(message);
  }
}

export function messageOf(error: unknown): string {
  const { message, code } = error as NodeJS.ErrnoException;
  // The error for a name with several addresses has only a code.
  return message || String(code);
}
