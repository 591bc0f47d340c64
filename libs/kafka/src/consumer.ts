import { BackOff } from '@godwit/runtime';
import { KafkaUnavailableError, type Cluster, type Commit } from './cluster.ts';
import { Membership, type ConsumerOptions } from './membership.ts';

/** Reads topics in a group until it is stopped, and joins again after every fault. It commits only when told to. */
export class Consumer {
  private readonly stopping = new AbortController();
  private membership: Membership | undefined;
  private running: Promise<void> | undefined;

  constructor(
    private readonly cluster: Cluster,
    private readonly options: ConsumerOptions,
  ) {}

  /** Whether the partitions that it was given are still its own. */
  get inTouch(): boolean {
    return this.membership?.inTouch ?? false;
  }

  /** Whether its partitions are lost to a freeze, although they may not have been revoked yet. */
  get evicted(): boolean {
    return this.membership?.evicted ?? false;
  }

  get working(): boolean {
    return this.membership?.working ?? false;
  }

  start(): this {
    this.running = this.run();
    return this;
  }

  async commit(commits: Commit[]): Promise<void> {
    if (!this.membership?.inTouch) throw new KafkaUnavailableError('The consumer is not in its group.');
    await this.membership.commit(commits);
  }

  /** Gives up its partitions and joins again, so that the owner is asked anew where to start. */
  async rejoin(): Promise<void> {
    await this.membership?.leave();
  }

  async stop(): Promise<void> {
    this.stopping.abort();
    await this.membership?.stopReading();
    await this.options.owner.drain?.();
    await this.membership?.leave();
    await this.running;
  }

  private async run(): Promise<void> {
    const backOff = new BackOff(`Reading Kafka for ${this.options.group}`);
    while (!this.stopping.signal.aborted) {
      this.membership = new Membership(this.cluster, this.options);
      await backOff.failed(await this.membership.run(() => backOff.succeeded()), this.stopping.signal);
    }
  }
}
