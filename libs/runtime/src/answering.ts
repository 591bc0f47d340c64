import { questions, type Answerer, type Question } from '@godwit/contracts';
import { status, type Metadata, type MethodDefinition } from '@grpc/grpc-js';
import { applyDecorators, Catch, Inject, Injectable, UseFilters, UseGuards } from '@nestjs/common';
import type { CanActivate, ExecutionContext, RpcExceptionFilter, Type } from '@nestjs/common';
import { GrpcMethod, RpcException, Transport, type AsyncMicroserviceOptions } from '@nestjs/microservices';
import { throwError, type Observable } from 'rxjs';
import { describeError } from './log.ts';
import { keyMatcher } from './secret-box.ts';
import { startMicroservice, type RunningService, type ServiceContext } from './service.ts';
import { required, SETTINGS, type Settings } from './settings.ts';
import { StartupError } from './startup-error.ts';

const PACKAGE = 'godwit.internal';
export const KEY_HEADER = 'godwit-internal-key';

/** Marks the controller method that answers `question`, for callers that know the internal key. */
export function Answers(question: Question): MethodDecorator {
  return applyDecorators(
    GrpcMethod(question.service, question.name),
    UseGuards(InternalKeyGuard),
    UseFilters(new UnavailableFilter()),
  );
}

/** Runs `module` as a Nest microservice that answers the questions of `service`. */
export function startAnswering(service: Answerer, module: Type, context: ServiceContext): Promise<RunningService> {
  return startMicroservice(module, context, answering(service, context.settings)).catch((error: unknown) => {
    throw answeringError(service, error);
  });
}

/** Names the setting when the transport of `service` could not start because its port is taken. */
export function answeringError(service: Answerer, error: unknown): unknown {
  if (!describeError(error).includes('EADDRINUSE')) return error;
  return new StartupError(`The port in GODWIT_${service.toUpperCase()}_ADDRESS is taken: set it to a free one.`);
}

/** The transport for the questions of `service`: on loopback if that is its address, else on every interface. */
export function answering(service: Answerer, settings: Settings): AsyncMicroserviceOptions {
  const { hostname, port } = new URL(`tcp://${addressOf(service, settings)}`);
  const url = `${/^(localhost|127\.[\d.]+|\[::1\])$/.test(hostname) ? hostname : '[::]'}:${port}`;
  const methods = Object.values<Question>(questions).filter((question) => question.service === service);
  const packageDefinition = {
    [`${PACKAGE}.${service}`]: Object.fromEntries(methods.map((question) => [question.name, methodOf(question)])),
  };
  return {
    inject: [],
    useFactory: () => ({ transport: Transport.GRPC, options: { url, package: PACKAGE, packageDefinition } }),
  };
}

export function addressOf(service: Answerer, settings: Settings): string {
  return required(settings, `${service}Address`);
}

export function methodOf<Request, Answer>(question: Question<Request, Answer>): MethodDefinition<Request, Answer> {
  const serialize = (message: unknown) => Buffer.from(JSON.stringify(message));
  return {
    path: `/${PACKAGE}.${question.service}/${question.name}`,
    requestStream: false,
    responseStream: false,
    requestSerialize: serialize,
    responseSerialize: serialize,
    requestDeserialize: (bytes) => question.request.parse(JSON.parse(bytes.toString())),
    responseDeserialize: (bytes) => question.answer.parse(JSON.parse(bytes.toString())),
  };
}

@Injectable()
class InternalKeyGuard implements CanActivate {
  private readonly matches: (offered: string) => boolean;

  constructor(@Inject(SETTINGS) settings: Settings) {
    this.matches = keyMatcher(required(settings, 'internalKey'));
  }

  canActivate(context: ExecutionContext): boolean {
    if (this.matches(context.switchToRpc().getContext<Metadata>().get(KEY_HEADER).join())) return true;
    throw new RpcException({ code: status.UNAUTHENTICATED, message: 'The services differ in GODWIT_INTERNAL_KEY.' });
  }
}

@Catch()
class UnavailableFilter implements RpcExceptionFilter {
  catch(error: unknown): Observable<never> {
    return throwError(() =>
      error instanceof RpcException ? error.getError() : { code: status.UNAVAILABLE, message: describeError(error) },
    );
  }
}
