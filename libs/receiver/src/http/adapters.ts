import type { IncomingMessage, ServerResponse } from 'node:http';
import type { Chunks } from './body-reader.ts';
import type { Answer, Receiver } from './receiver.ts';

// Frameworks are typed by the little that is used of them, so that none has to be installed.

type NodeHandler = (request: IncomingMessage, response: ServerResponse) => void;

interface FastifyReply {
  code(status: number): { headers(values: Record<string, string>): { send(text: string): unknown } };
}

interface FastifyScope {
  removeAllContentTypeParsers(): void;
  addContentTypeParser(type: string, parser: () => Promise<undefined>): void;
  post(path: string, handler: (request: { raw: IncomingMessage }, reply: FastifyReply) => Promise<unknown>): unknown;
}

type FastifyPlugin = (scope: unknown) => Promise<void>;

interface NestApplication {
  getHttpAdapter(): { getType(): string; getInstance(): unknown };
}

/** For `http.createServer`. */
export function nodeHandler(receiver: Receiver): NodeHandler {
  return (request, response) => {
    answerTo(receiver, request)
      .then(({ status, headers, text }) => {
        response.writeHead(status, { ...headers, 'content-length': Buffer.byteLength(text) }).end(text);
      })
      // Something else, such as a timeout middleware, may have answered meanwhile.
      .catch(() => response.destroy());
  };
}

/** For `app.post`. Express's requests and responses are Node's own. */
export const expressHandler = nodeHandler;

/** For `app.register`. Other routes keep their parsers. */
export function fastifyPlugin(receiver: Receiver, path: string): FastifyPlugin {
  return (instance) => {
    const scope = instance as FastifyScope;
    scope.removeAllContentTypeParsers();
    scope.addContentTypeParser('*', () => Promise.resolve(undefined));
    scope.post(path, async (request, reply) => {
      const { status, headers, text } = await answerTo(receiver, request.raw);
      return reply.code(status).headers(headers).send(text);
    });
    return Promise.resolve();
  };
}

/** Call it before `listen`. The route goes ahead of Nest's parsers, which would refuse some valid events. */
export function mountInNest(app: NestApplication, receiver: Receiver, path: string): void {
  const adapter = app.getHttpAdapter();
  const server = adapter.getInstance() as {
    register(plugin: FastifyPlugin): void;
    post(path: string, handler: NodeHandler): void;
  };
  if (adapter.getType() === 'fastify') server.register(fastifyPlugin(receiver, path));
  else server.post(path, expressHandler(receiver));
}

async function answerTo(receiver: Receiver, request: IncomingMessage): Promise<Answer> {
  const answer = await receiver.answer({
    method: request.method,
    header: (name) => request.headers[name]?.toString(),
    body: rawBodyOf(request),
  });
  // The rest of a refused body is discarded: hanging up on a sender that still writes would hide the answer from it.
  request.resume();
  if (answer.status === 408) answer.headers.connection = 'close';
  return answer;
}

/** `express.raw()` leaves the bytes in `body`, and parsers that keep a copy call it `rawBody`. */
function rawBodyOf(request: IncomingMessage & { body?: unknown; rawBody?: unknown }): Chunks | undefined {
  const kept = [request.rawBody, request.body].find((each) => each instanceof Uint8Array);
  if (kept) return [kept];
  return request.readableDidRead ? undefined : request.iterator({ destroyOnReturn: false });
}
