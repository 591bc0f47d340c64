import { setMaxListeners } from 'node:events';
import { isIPv6 } from 'node:net';
import { protoFile } from '@godwit/contracts';
import { describeError, listenError, type ServiceContext } from '@godwit/runtime';
import type { Metadata, Server, ServerUnaryCall, ServiceDefinition } from '@grpc/grpc-js';
import { loadSync, type PackageDefinition } from '@grpc/proto-loader';
import { ReflectionService } from '@grpc/reflection';
import type { INestApplication } from '@nestjs/common';
import { GrpcMethodStreamingType, ServerGrpc, type MessageHandler } from '@nestjs/microservices';
import health from 'grpc-health-check';
import { throwError } from 'rxjs';
import { admitCalls } from './admit-calls.ts';
import { Bridge } from './bridge.ts';
import { validDescriptors } from './descriptors.ts';
import { serveEventStream } from './event-stream.ts';
import { healthService } from './health.ts';
import { PACKAGE, type Rpc } from './rpcs.ts';
import { newAnswerMetadata, statusOf } from './status.ts';

const MOST_CALLS_OF_CONNECTION = 1000;
/** Finds a client that has vanished, whose streams would otherwise keep their places. */
const PING_INTERVAL_MS = 60_000;

/** Serves the public gRPC API as a further transport of `app`, which also closes it. */
export async function startGrpc(app: INestApplication, context: ServiceContext): Promise<void> {
  const { host, grpcPort } = context.settings;
  const microservice = app.connectMicroservice({ strategy: new GrpcTransport(new Bridge(app), context) });
  await microservice.listen().catch((error: unknown) => {
    // grpc-js keeps the cause only in its message.
    const code = /\bE[A-Z_]{5,}\b/.exec(describeError(error))?.[0];
    throw listenError(Object.assign(error as Error, { code }), host, grpcPort, 'GODWIT_GRPC_PORT');
  });
}

class GrpcTransport extends ServerGrpc {
  private readonly stopping: AbortController;

  constructor(bridge: Bridge, { settings, readiness }: ServiceContext) {
    const { host, grpcPort, requestTimeoutMs } = settings;
    const stopping = new AbortController();
    setMaxListeners(0, stopping.signal);
    super({
      url: `${isIPv6(host) ? `[${host}]` : host}:${grpcPort}`,
      package: PACKAGE,
      packageDefinition: definitionOf(bridge.rpcs),
      gracefulShutdown: true,
      // A test delivery is the slowest call.
      gracePeriod: requestTimeoutMs + 1000,
      channelOptions: {
        interceptors: [admitCalls(bridge, stopping.signal)],
        'grpc.enable_channelz': 0,
        'grpc.max_concurrent_streams': MOST_CALLS_OF_CONNECTION,
        'grpc.keepalive_time_ms': PING_INTERVAL_MS,
      },
      onLoadPackageDefinition(definition: PackageDefinition, server: Server) {
        const files = { ...definition[`${PACKAGE}.Event`], fileDescriptorProtos: validDescriptors(definition) };
        new ReflectionService({ files } as PackageDefinition).addToServer(server);
        const services = bridge.rpcs.map(({ service }) => service);
        server.addService(health.service, healthService(readiness, services));
      },
    });
    this.stopping = stopping;

    for (const rpc of bridge.rpcs) {
      const { PT_STREAMING, NO_STREAMING } = GrpcMethodStreamingType;
      const handler = rpc.streams
        ? (call: Parameters<typeof serveEventStream>[0]) => serveEventStream(call, rpc, bridge, stopping.signal)
        : unaryHandler(rpc, bridge);
      const pattern = this.createPattern(rpc.service, rpc.method, rpc.streams ? PT_STREAMING : NO_STREAMING);
      this.addHandler(pattern, handler as MessageHandler);
    }
  }

  override close(): Promise<void> {
    this.stopping.abort();
    return super.close();
  }
}

/** Requests stay bytes, so that the bridge can check their size first, and name what is wrong with them. */
function definitionOf(rpcs: Rpc[]): PackageDefinition {
  const definition = loadSync([protoFile, health.protoPath], { keepCase: true });
  for (const { service, method } of rpcs)
    Object.assign((definition[service] as ServiceDefinition)[method] as object, {
      requestDeserialize: (bytes: Buffer) => bytes,
    });
  return definition;
}

function unaryHandler(rpc: Rpc, bridge: Bridge) {
  return async (bytes: Buffer, metadata: Metadata, call: ServerUnaryCall<Buffer, unknown>): Promise<unknown> => {
    const answerMetadata = newAnswerMetadata();
    try {
      const answer = await bridge.answer(rpc, bytes, metadata, () => answerMetadata.set('idempotency-replay', 'true'));
      call.sendMetadata(answerMetadata);
      return answer;
    } catch (error) {
      // Nest would replace a thrown error with INTERNAL.
      const status = statusOf(error, answerMetadata);
      return throwError(() => status);
    }
  };
}
