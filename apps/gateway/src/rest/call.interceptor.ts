import { Injectable, type CallHandler, type ExecutionContext, type NestInterceptor } from '@nestjs/common';
import type { FastifyReply } from 'fastify';
import { lastValueFrom, of, type Observable } from 'rxjs';
import { CallRunner } from '../api/call-runner.ts';
import { admitted, type ApiRequest } from './request.ts';

/** Hands a request to the {@link CallRunner}. */
@Injectable()
export class CallInterceptor implements NestInterceptor {
  constructor(private readonly runner: CallRunner) {}

  async intercept(context: ExecutionContext, next: CallHandler<unknown>): Promise<Observable<unknown>> {
    const http = context.switchToHttp();
    const [request, reply] = [http.getRequest<ApiRequest>(), http.getResponse<FastifyReply>()];
    const { bytes, ...call } = admitted(request);
    // Answers can hold secrets, and differ by key.
    reply.header('cache-control', 'no-store');
    const { body, status } = await this.runner.run(
      {
        ...call,
        params: request.params,
        content: Buffer.concat([Buffer.from(JSON.stringify(request.query)), bytes]),
        onReplay: () => void reply.header('idempotency-replay', 'true'),
      },
      async () => ({ body: await lastValueFrom(next.handle()), status: reply.statusCode }),
    );
    if (status !== undefined) reply.status(status);
    return of(body);
  }
}
