import type { Answerer, Question } from '@godwit/contracts';
import { Client, credentials, Metadata } from '@grpc/grpc-js';
import { Inject, Injectable, type OnApplicationShutdown } from '@nestjs/common';
import { addressOf, KEY_HEADER, methodOf } from './answering.ts';
import { required, SETTINGS, type Settings } from './settings.ts';

const DEADLINE_MS = 5000;
const CHANNEL = {
  'grpc.initial_reconnect_backoff_ms': 100,
  'grpc.max_reconnect_backoff_ms': 1000,
  // One name may stand for several replicas, and a new container has a new address.
  'grpc.service_config': JSON.stringify({ loadBalancingConfig: [{ round_robin: {} }] }),
  'grpc.service_config_disable_resolution': 1,
  'grpc.dns_min_time_between_resolutions_ms': 1000,
  // A deadline ends a call and keeps its connection, so only a ping finds one whose other end has vanished.
  'grpc.keepalive_time_ms': DEADLINE_MS,
  'grpc.keepalive_timeout_ms': DEADLINE_MS,
  'grpc.enable_http_proxy': 0,
  'grpc.max_receive_message_length': 32 * 1024 * 1024,
};

/** Another service did not answer. */
export class UnansweredError extends Error {}

/** Asks other services questions. */
@Injectable()
export class Asker implements OnApplicationShutdown {
  private readonly clients = new Map<Answerer, Client>();
  private readonly metadata = new Metadata();

  constructor(@Inject(SETTINGS) private readonly settings: Settings) {
    this.metadata.set(KEY_HEADER, required(settings, 'internalKey'));
  }

  ask<Request, Answer>(question: Question<Request, Answer>, request: Request): Promise<Answer> {
    const { path, requestSerialize, responseDeserialize } = methodOf(question);
    return new Promise((resolve, reject) => {
      this.clientOf(question.service).makeUnaryRequest(
        path,
        requestSerialize,
        // Boxed, because grpc-js takes null for a missing message.
        (bytes) => ({ answer: responseDeserialize(bytes) }),
        request,
        this.metadata,
        { deadline: Date.now() + DEADLINE_MS },
        (error, box) => {
          if (error) reject(new UnansweredError(`${question.service}: ${error.message}`));
          else resolve(box?.answer as Answer);
        },
      );
    });
  }

  onApplicationShutdown(): void {
    for (const client of this.clients.values()) client.close();
  }

  private clientOf(service: Answerer): Client {
    const client =
      this.clients.get(service) ?? new Client(addressOf(service, this.settings), credentials.createInsecure(), CHANNEL);
    this.clients.set(service, client);
    return client;
  }
}
