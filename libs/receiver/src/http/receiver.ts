import type { Inbox } from '../inbox/inbox.ts';
import { readEvent } from '../webhook-event.ts';
import { BodyReader, type BodyLimits, type Chunks } from './body-reader.ts';
import { Refusal } from './refusal.ts';
import { Signatures, type HeaderOf, type Secrets } from './signatures.ts';

export interface ReceiverOptions extends BodyLimits {
  inbox: Inbox;
  secrets: Secrets;
}

/** What every framework's request comes down to. */
export interface Incoming {
  method: string | undefined;
  header: HeaderOf;
  /** Undefined if something else has read the body. */
  body: Chunks | undefined;
}

export interface Answer {
  status: number;
  headers: Record<string, string>;
  text: string;
}

/** Any other id might fail the statement that it shares with other events. */
const STORABLE_ID = /^[ -~]{1,256}$/;

const ALREADY_READ =
  'The body was read or parsed before it reached the webhook receiver, which needs the raw bytes to check the ' +
  'signature. In Express, add the route before express.json(). In Fastify, register fastifyPlugin. In NestJS, call ' +
  'mountInNest before listen. With a Request, pass it on before calling json() or text().';

/** Rules K1 and K2: verifies, stores, and only then acknowledges. */
export class Receiver {
  private readonly inbox: Inbox;
  private readonly signatures: Signatures;
  private readonly bodies: BodyReader;

  constructor({ inbox, secrets, ...limits }: ReceiverOptions) {
    this.inbox = inbox;
    this.signatures = new Signatures(secrets);
    this.bodies = new BodyReader(limits);
  }

  /** The handler for anything that speaks the web's Request and Response. */
  readonly fetch = async (request: Request): Promise<Response> => {
    const { text, ...init } = await this.answer({
      method: request.method,
      header: (name) => request.headers.get(name) ?? undefined,
      body: request.bodyUsed ? undefined : (request.body ?? []),
    });
    return new Response(text, init);
  };

  /** What `fetch` does, for adapters, which would gain nothing from building a Request and its stream. */
  async answer({ method, header, body }: Incoming): Promise<Answer> {
    try {
      if (method !== 'POST') throw new Refusal(405, 'Webhooks are sent with POST.', { allow: 'POST' });
      if (!body) {
        this.inbox.onError(new Error(ALREADY_READ));
        throw new Refusal(500, ALREADY_READ);
      }
      return plainText(200, await this.bodies.read(body, (bytes) => this.accept(header, bytes)));
    } catch (error) {
      if (error instanceof Refusal) return plainText(error.status, error.message, error.headers);
      throw error;
    }
  }

  private async accept(header: HeaderOf, body: Buffer): Promise<string> {
    this.signatures.verify(header, body);
    const id = header('webhook-id') ?? '';
    if (!STORABLE_ID.test(id)) throw new Refusal(400, 'webhook-id must be at most 256 printable ASCII characters.');
    // The header is not signed, so the signed body must agree. And the id is not remembered: a copy of a real request
    // with this header added cannot make the original look like a repeat.
    if (header('webhook-test') === 'true' && isEmptyObject(readEvent(id, body).data))
      return 'The test is verified, and will not be processed.';
    await this.inbox.store(id, body).catch(() => {
      throw Refusal.unavailable('The event could not be stored.');
    });
    return 'Stored.';
  }
}

function isEmptyObject(value: unknown): boolean {
  return typeof value === 'object' && value !== null && !Array.isArray(value) && Object.keys(value).length === 0;
}

function plainText(status: number, text: string, headers?: Record<string, string>): Answer {
  return { status, headers: { 'content-type': 'text/plain; charset=utf-8', ...headers }, text };
}
