import type { Topic } from '@godwit/contracts';
import { Readiness, startMicroservice, type RunningService, type ServiceContext } from '@godwit/runtime';
import { applyDecorators, Catch, UseFilters, type RpcExceptionFilter, type Type } from '@nestjs/common';
import {
  EventPattern,
  Server,
  type AsyncMicroserviceOptions,
  type CustomTransportStrategy,
} from '@nestjs/microservices';
import { lastValueFrom, throwError, type Observable } from 'rxjs';
import type { Batch, PartitionOwner } from './batch.ts';
import { Cluster } from './cluster.ts';
import { Consumer } from './consumer.ts';

/** Marks the controller method that takes a topic's batches, as `(@Payload() batch, @Ctx() signal)`. */
export function Consumes(topic: Topic): MethodDecorator {
  return applyDecorators(EventPattern(topic.name) as MethodDecorator, UseFilters(new PassOnFilter()));
}

export interface ConsumingOptions {
  group: string;
  /** Each needs a `@Consumes` method. */
  topics: Topic[];
  paceMs?: number;
  /** The service is of use without this consumer, so its readiness does not wait for it. */
  optional?: boolean;
  /** The provider that holds the state of the partitions. One with `attach` gets the consumer, and commits by itself. */
  owner: Type<PartitionOwner & { attach?(consumer: Consumer): void }>;
}

/** Runs `module` as a Nest microservice in one consumer group. */
export function startConsuming(
  module: Type,
  context: ServiceContext,
  options: ConsumingOptions,
): Promise<RunningService> {
  return startMicroservice(module, context, consuming(options));
}

/** The transport for one consumer group. */
export function consuming(options: ConsumingOptions): AsyncMicroserviceOptions {
  return {
    inject: [Cluster, Readiness, options.owner],
    useFactory: (cluster: Cluster, readiness: Readiness, owner: InstanceType<ConsumingOptions['owner']>) => ({
      strategy: new BatchTransport((handle) => {
        const consumer = new Consumer(cluster, {
          ...options,
          owner,
          handle,
          showsProgress: !owner.attach,
          measured: true,
        });
        if (!options.optional) readiness.watch(options.group, () => consumer.working);
        owner.attach?.(consumer);
        return consumer;
      }),
    }),
  };
}

type Handle = (batch: Batch, signal: AbortSignal) => Promise<void>;

/** Nest's own Kafka transport hands over one message at a time, parsed as JSON. This one keeps batches and raw bodies. */
class BatchTransport extends Server implements CustomTransportStrategy {
  private consumer: Consumer | undefined;

  constructor(private readonly createConsumer: (handle: Handle) => Consumer) {
    super();
  }

  listen(started: () => void): void {
    this.consumer = this.createConsumer(async (batch, signal) => {
      const handler = this.getHandlerByPattern(batch.topic.name);
      if (!handler) throw new Error(`Nothing consumes ${batch.topic.name}.`);
      const result: unknown = await handler(batch, signal);
      await lastValueFrom(this.transformToObservable(result), { defaultValue: undefined });
    }).start();
    started();
  }

  async close(): Promise<void> {
    await this.consumer?.stop();
  }

  on(): never {
    throw new Error('The batch transport emits no events.');
  }

  unwrap(): never {
    throw new Error('The batch transport keeps kafkajs to itself.');
  }
}

/** Nest would replace the error with "Internal server error". */
@Catch()
class PassOnFilter implements RpcExceptionFilter {
  catch(error: unknown): Observable<never> {
    return throwError(() => error);
  }
}
