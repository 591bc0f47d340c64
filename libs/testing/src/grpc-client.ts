import { protoFile } from '@godwit/contracts';
import {
  Client,
  credentials,
  Metadata,
  status,
  type ClientDuplexStream,
  type MethodDefinition,
  type StatusObject,
} from '@grpc/grpc-js';
import { loadSync, type ServiceDefinition } from '@grpc/proto-loader';
import health from 'grpc-health-check';

type Message = Record<string, unknown>;
type Method = MethodDefinition<Message, Message>;

export interface GrpcAnswer {
  /** Such as `OK` or `NOT_FOUND`. */
  status: string;
  details: string;
  /** Headers and trailers together. */
  metadata: Record<string, unknown>;
  body: Message | undefined;
}

/** Calls the public gRPC API, and the health service, by the names of their methods. */
export class GrpcClient {
  /** Those of `godwit.v1`. */
  readonly methods: Record<string, Method>;
  private readonly client: Client;

  constructor(port: string) {
    const definition = loadSync(protoFile, { keepCase: true, enums: String, longs: Number });
    const services = Object.values(definition).filter((each): each is ServiceDefinition => !('format' in each));
    this.methods = Object.fromEntries(services.flatMap((service) => Object.entries(service))) as Record<string, Method>;
    this.client = new Client(`127.0.0.1:${port}`, credentials.createInsecure(), { 'grpc.enable_http_proxy': 0 });
  }

  /** Answers a refusal too. A buffer is sent as it is. */
  call(name: string, request: Message | Buffer, metadata: Record<string, string> = {}): Promise<GrpcAnswer> {
    const stream = this.open(name, metadata);
    stream.end(request);
    return answerOf(stream).then(({ messages, ...answer }) => ({ ...answer, body: messages[0] }));
  }

  /** On the wire, every kind of call is a stream. */
  open(name: string, headers: Record<string, string> = {}): ClientDuplexStream<Message | Buffer, Message> {
    const { path, requestSerialize, responseDeserialize } = this.methods[name] ?? (health.service[name] as Method);
    const serialize = (request: Message | Buffer) => (Buffer.isBuffer(request) ? request : requestSerialize(request));
    const metadata = new Metadata();
    for (const [key, value] of Object.entries(headers)) metadata.set(key, value);
    // Its status tells the same.
    return this.client
      .makeBidiStreamRequest(path, serialize, responseDeserialize, metadata)
      .on('error', () => undefined);
  }

  close(): void {
    this.client.close();
  }
}

/** Reads a call to its end. */
export async function answerOf(
  stream: ClientDuplexStream<Message | Buffer, Message>,
): Promise<Omit<GrpcAnswer, 'body'> & { messages: Message[] }> {
  const messages: Message[] = [];
  let headers = {};
  stream.on('metadata', (metadata: Metadata) => (headers = metadata.getMap()));
  stream.on('data', (message: Message) => messages.push(message));
  const [{ code, details, metadata }] = await Promise.all([
    new Promise<StatusObject>((resolve) => stream.on('status', resolve)),
    new Promise((resolve) => stream.on('end', resolve)),
  ]);
  return { status: status[code], details, metadata: { ...headers, ...metadata.getMap() }, messages };
}
