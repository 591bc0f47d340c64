import { Refusal, type Api } from '../api.ts';
import { Failure } from '../failure.ts';
import type { LineEvent } from './line-event.ts';
import { BadLine } from './lines.ts';

const MOST_EVENTS = 1000;
/** With one more event, and at three bytes a character, this stays under the 16 MiB of a request. */
const MOST_CHARACTERS = 2 * 1024 * 1024;
const CONTENT_REFUSALS = [400, 409, 413, 422];

/**
 * Publishes events in their order. One batch is under way while the next one gathers, so a slow pipe waits for no
 * timer, and what is published is always everything up to some line.
 */
export class Batches {
  published = 0;
  lastPublished: LineEvent | undefined;
  /** The last line of a request that Godwit may have stored without saying so. */
  lastDoubtfulLine = 0;
  /** Settles once all that was added is published, or something could not be. */
  sent = Promise.resolve();
  private taken = Promise.resolve();
  private gathering: { events: LineEvent[]; characters: number } | undefined;

  constructor(
    private readonly api: Api,
    private readonly onPublished: () => void,
    private readonly onFailure: (error: unknown) => void,
  ) {}

  /** Answers something to wait for when the batch is full. */
  add(event: LineEvent): Promise<void> | undefined {
    const batch = (this.gathering ??= this.open());
    batch.events.push(event);
    batch.characters += event.json.length;
    return batch.events.length < MOST_EVENTS && batch.characters < MOST_CHARACTERS ? undefined : this.taken;
  }

  private open() {
    const events: LineEvent[] = [];
    this.taken = this.sent.then(() => (this.gathering = undefined));
    this.sent = this.taken.then(() => this.send(events));
    this.sent.catch(this.onFailure);
    return { events, characters: 0 };
  }

  /** One bad event refuses a whole batch, so halves are sent until it stands alone. */
  private async send(events: LineEvent[]): Promise<void> {
    const last = events.at(-1) as LineEvent;
    const body = `{"events":[${events.map(({ json }) => json).join()}]}`;
    try {
      await this.api.patiently(() => this.post(body, last.line));
    } catch (error) {
      if (!(error instanceof Refusal && CONTENT_REFUSALS.includes(error.status))) throw error;
      if (events.length === 1) throw new BadLine(last.line, error.message.replace(/events\[0\](\.|: )/g, ''));
      await this.send(events.slice(0, events.length >> 1));
      return this.send(events.slice(events.length >> 1));
    }
    this.published += events.length;
    this.lastPublished = last;
    this.onPublished();
  }

  private async post(body: string, lastLine: number): Promise<void> {
    try {
      const answer = await this.api.call<{ ids?: unknown } | null>('POST', '/v1/events/batch', { body });
      if (!Array.isArray(answer?.ids)) throw new Failure('The answer has no ids: check GODWIT_URL.');
    } catch (error) {
      if (!(error instanceof Refusal && error.status < 500))
        this.lastDoubtfulLine = Math.max(this.lastDoubtfulLine, lastLine);
      throw error;
    }
  }
}
