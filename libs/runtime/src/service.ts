import 'reflect-metadata';
import { Module, type DynamicModule, type LoggerService, type Type } from '@nestjs/common';
import { NestFactory } from '@nestjs/core';
import type { AsyncMicroserviceOptions } from '@nestjs/microservices';
import { describeError, log } from './log.ts';
import { Readiness } from './readiness.ts';
import { SETTINGS, type Settings } from './settings.ts';

/** What the services of one process share. */
export interface ServiceContext {
  settings: Settings;
  readiness: Readiness;
}

export interface RunningService {
  /** Finishes the work under way, then lets go of every connection. */
  close(): Promise<void>;
}

/** The main export of every service. It resolves once the service is started, which may be before it is ready. */
export type StartService = (context: ServiceContext) => Promise<RunningService>;

/** One service from several parts. They start in order and stop in reverse, also when one fails to start. */
export function together(...parts: StartService[]): StartService {
  return async (context) => {
    const running: RunningService[] = [];
    const close = async () => {
      for (const part of running) await part.close();
    };
    try {
      for (const start of parts) running.unshift(await start(context));
    } catch (error) {
      await close();
      throw error;
    }
    return { close };
  };
}

@Module({})
class RootModule {}

/** `module`, with the settings and readiness injectable everywhere in it. */
export function rootModule(module: Type, { settings, readiness }: ServiceContext): DynamicModule {
  return {
    module: RootModule,
    global: true,
    imports: [module],
    providers: [
      { provide: SETTINGS, useValue: settings },
      { provide: Readiness, useValue: readiness },
    ],
    exports: [SETTINGS, Readiness],
  };
}

const nestLogger: LoggerService = {
  log: (message: unknown) => log.debug(describeError(message)),
  warn: (message: unknown) => log.warn(describeError(message)),
  // Nest logs what it also throws, and the catcher reports that.
  error: (message: unknown) => log.debug(describeError(message)),
};

export const nestOptions = { logger: nestLogger, abortOnError: false };

export async function startMicroservice(
  module: Type,
  context: ServiceContext,
  transport: AsyncMicroserviceOptions,
): Promise<RunningService> {
  const app = await NestFactory.createMicroservice<AsyncMicroserviceOptions>(rootModule(module, context), {
    ...nestOptions,
    ...transport,
  });
  await app.listen();
  return app;
}
