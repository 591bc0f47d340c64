export interface Waiter<Item> extends Omit<PromiseWithResolvers<undefined>, 'promise'> {
  item: Item;
}

/** Runs one round at a time. Whatever arrives during a round shares the next, so no timer is needed. */
export class GroupCommit<Item> {
  private readonly queue: Waiter<Item>[] = [];
  private running = false;

  /** `take` removes the next round's waiters from the queue. `round` may reject some; the rest share its fate. */
  constructor(
    private readonly take: (queue: Waiter<Item>[]) => Waiter<Item>[],
    private readonly round: (waiters: Waiter<Item>[]) => Promise<void>,
  ) {}

  join(item: Item): Promise<undefined> {
    const { promise, resolve, reject } = Promise.withResolvers<undefined>();
    this.queue.push({ item, resolve, reject });
    if (!this.running) void this.run();
    return promise;
  }

  private async run(): Promise<void> {
    this.running = true;
    while (this.queue.length > 0) {
      const waiters = this.take(this.queue);
      try {
        await this.round(waiters);
        for (const { resolve } of waiters) resolve(undefined);
      } catch (error) {
        for (const { reject } of waiters) reject(error);
      }
    }
    this.running = false;
  }
}
