/** An answer other than 2xx, after which the sender tries again. Its message shows in the sender's log. */
export class Refusal extends Error {
  constructor(
    readonly status: number,
    message: string,
    readonly headers: Record<string, string> = {},
  ) {
    super(message);
  }

  static unavailable(message: string): Refusal {
    return new Refusal(503, message, { 'retry-after': '5' });
  }
}
