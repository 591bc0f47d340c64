import { nestOptions, rootModule, type StartService } from '@godwit/runtime';
import { NestFactory } from '@nestjs/core';
import type { NestFastifyApplication } from '@nestjs/platform-fastify';
import { GatewayModule } from './gateway.module.ts';
import { startGrpc } from './grpc/grpc-transport.ts';
import { startHealthTransports } from './health/start-health-transports.ts';
import { startInbox } from './inbox/start-inbox.ts';
import { newHttpAdapter } from './rest/http-adapter.ts';
import { startRest } from './rest/start-rest.ts';

export const start: StartService = async (context) => {
  const app = await NestFactory.create<NestFastifyApplication>(rootModule(GatewayModule, context), newHttpAdapter(), {
    ...nestOptions,
    bodyParser: false,
  });
  try {
    await startRest(app, context.settings);
    await startGrpc(app, context);
    await startInbox(app);
    await startHealthTransports(app, context.settings);
  } catch (error) {
    await app.close();
    throw error;
  }
  return app;
};
