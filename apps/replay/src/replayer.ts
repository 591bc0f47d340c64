import { questions, topics, type RedeliveryRequested } from '@godwit/contracts';
import { Cluster, FactWriter } from '@godwit/kafka';
import { Asker, SETTINGS, type Settings } from '@godwit/runtime';
import { Inject, Injectable } from '@nestjs/common';
import { ProgressStore, type Replay } from './progress.store.ts';

const EVENTS_PER_STEP = 500;
/** What a replay may have with the scheduler before another step: enough to keep the fastest lane busy. */
const UNDER_WAY = { count: 3000, bytes: 32 * 1024 * 1024 };
const LEDGER_POLL_MS = 50;

/** Takes an endpoint's replays forward. Each step starts from what is stored, so any process can take the next. */
@Injectable()
export class Replayer {
  private readonly writer;

  constructor(
    @Inject(SETTINGS) private readonly settings: Settings,
    cluster: Cluster,
    private readonly asker: Asker,
    private readonly store: ProgressStore,
  ) {
    this.writer = new FactWriter(cluster, topics.replays);
  }

  /** Answers the milliseconds until the next step; undefined if only an outcome or a request can lead to one. */
  async step(endpointId: string): Promise<number | undefined> {
    const replay = await this.store.current(endpointId);
    if (!replay) return undefined;
    if (replay.state === 'queued' && !replay.stopping) return this.select(replay);
    if (replay.pending > 0) return replay.stopping ? this.skipRest(replay) : this.feed(replay);
    await this.store.finish(replay.id);
    return 0;
  }

  /** Fails a step that waits for Kafka. */
  close(): void {
    this.writer.close();
  }

  private async select(replay: Replay): Promise<number> {
    const selection = await this.asker.ask(questions.selectForReplay, { ...replay, limit: this.settings.replayLimit });
    if (!selection) return LEDGER_POLL_MS;
    await this.store.begin(replay.id, selection);
    return 0;
  }

  private async feed({ id: replayId, organizationId, endpointId }: Replay): Promise<number | undefined> {
    const underWay = await this.store.underWay(replayId);
    if (underWay.count > UNDER_WAY.count || underWay.bytes > UNDER_WAY.bytes) return undefined;
    const eventIds = await this.store.unsent(replayId, EVENTS_PER_STEP);
    if (eventIds.length === 0) return undefined;

    const payloads = await this.asker.ask(questions.readPayloads, { organizationId, eventIds });
    const asked = { kind: 'redelivery_requested', organizationId, endpointId, replayId, at: Date.now() } as const;
    const redeliveries = eventIds.flatMap((eventId, index): RedeliveryRequested | [] => {
      const payload = payloads[index];
      return payload ? { ...asked, eventId, eventType: payload.eventType, body: Buffer.from(payload.body) } : [];
    });
    await this.writer.appendAll(redeliveries);
    // A crash here hands over again those that have no outcome by then. The scheduler drops what it still has.
    await this.store.noteSent(replayId, eventIds.slice(0, payloads.length), redeliveries);
    return 0;
  }

  private async skipRest({ id, organizationId, endpointId, pending }: Replay): Promise<number | undefined> {
    await this.writer.append({ kind: 'replay_stopped', organizationId, endpointId, replayId: id });
    const eventIds = await this.store.unsent(id, pending);
    if (eventIds.length === 0) return undefined;
    await this.store.noteSent(id, eventIds, []);
    return 0;
  }
}
