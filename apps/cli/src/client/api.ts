import type { IncomingMessage } from 'node:http';
import { text } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';
import { EXIT, Failure, messageOf } from './failure.ts';
import type { Target } from './target.ts';

/** Well above the 10 s of a test delivery. */
const SILENCE_MS = 30_000;
const RETRY_WAITS_MS = [250, 1000, 2000, 4000, 8000];
const PAGE_SIZE = 100;

export type Query = Record<string, string | number | undefined>;

interface Request {
  query?: Query;
  /** Text is sent as it is. */
  body?: object | string;
  headers?: Record<string, string>;
}

export interface Page<Row> {
  data: Row[];
  next_cursor: string | null;
}

/** An error answer of the API. */
export class Refusal extends Failure {
  constructor(
    message: string,
    readonly status: number,
  ) {
    super(message, status >= 500 ? EXIT.away : EXIT.refused);
  }
}

/** Godwit's REST API, on node:http, which loads much faster than fetch. */
export class Api {
  constructor(
    readonly target: Target,
    readonly signal: AbortSignal,
    readonly organization?: string,
  ) {}

  get<Answer>(path: string, query?: Query): Promise<Answer> {
    return this.call('GET', path, { query });
  }

  /** The first `limit` rows of a list, a page at a time. */
  async *pages<Row>(path: string, query: Query, limit: number): AsyncGenerator<Page<Row>> {
    let cursor: string | null | undefined;
    for (let left = limit; left > 0 && cursor !== null;) {
      const place = { limit: Math.min(left, PAGE_SIZE), starting_after: cursor };
      const page: Page<Row> = await this.get(path, { ...query, ...place });
      yield page;
      cursor = page.next_cursor;
      left -= page.data.length;
    }
  }

  async rows<Row>(path: string, query: Query, limit: number): Promise<Row[]> {
    const rows: Row[] = [];
    for await (const page of this.pages<Row>(path, query, limit)) rows.push(...page.data);
    return rows;
  }

  /** Repeats what is safe to repeat, for a quarter of a minute, while Godwit is away or busy. */
  async patiently<T>(work: () => Promise<T>): Promise<T> {
    for (const waitMs of RETRY_WAITS_MS) {
      try {
        return await work();
      } catch (error) {
        const busy = error instanceof Refusal && error.status === 429;
        if (!busy && !(error instanceof Failure && error.exitCode === EXIT.away)) throw error;
      }
      await this.wait(waitMs);
    }
    return work();
  }

  async wait(ms: number): Promise<void> {
    await sleep(ms, undefined, { signal: this.signal }).catch(() => this.signal.throwIfAborted());
  }

  async call<Answer>(method: string, path: string, { query = {}, body, headers }: Request = {}): Promise<Answer> {
    const { url: base, key } = this.target();
    const url = new URL(base + path);
    for (const [name, value] of Object.entries(query)) if (value !== undefined) url.searchParams.set(name, `${value}`);
    const allHeaders = {
      ...headers,
      authorization: `Bearer ${key}`,
      ...(this.organization && { 'x-organization-id': this.organization }),
      ...(body !== undefined && { 'content-type': 'application/json' }),
    };

    let status, answer;
    try {
      // An import of node:http would also load its WebSocket, and all of fetch with it.
      const { request } =
        url.protocol === 'https:' ? process.getBuiltinModule('node:https') : process.getBuiltinModule('node:http');
      const response = await new Promise<IncomingMessage>((resolve, reject) => {
        const sent = request(url, { method, headers: allHeaders, signal: this.signal, timeout: SILENCE_MS }, resolve);
        sent.on('error', reject).on('timeout', () => sent.destroy(new Error(`silent for ${SILENCE_MS / 1000} s`)));
        sent.end(typeof body === 'object' ? JSON.stringify(body) : body);
      });
      [status = 0, answer] = [response.statusCode, await text(response)];
    } catch (error) {
      this.signal.throwIfAborted();
      throw new Failure(`No answer from Godwit at ${base} (${messageOf(error)}).`, EXIT.away);
    }
    return readAnswer(base, status, answer) as Answer;
  }
}

function readAnswer(base: string, status: number, answer: string): unknown {
  const foreign = () =>
    new Failure(
      `${base} answered ${status}, and not as Godwit does: check GODWIT_URL, and any proxy in between.`,
      status >= 500 ? EXIT.away : EXIT.refused,
    );
  let value: { error?: { message?: string } } | null;
  try {
    value = JSON.parse(answer || (status === 202 || status === 204 ? '{}' : '')) as typeof value;
  } catch {
    if (status === 413) throw new Refusal('The request is too large for a proxy in front of Godwit.', status);
    throw foreign();
  }
  if (status < 300) return value;
  if (typeof value?.error?.message !== 'string') throw foreign();
  throw new Refusal(
    status === 401 ? `${base} does not take this key: check GODWIT_API_KEY.` : value.error.message,
    status,
  );
}
