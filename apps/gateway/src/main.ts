import { listenError, nestOptions, rootModule, type StartService } from '@godwit/runtime';
import { NestFactory } from '@nestjs/core';
import type { NestFastifyApplication } from '@nestjs/platform-fastify';
import { Access } from './access/access.ts';
import { GatewayModule } from './gateway.module.ts';
import { admitRequests } from './rest/admit-requests.ts';
import { newHttpAdapter } from './rest/http-adapter.ts';

export const start: StartService = async (context) => {
  const { host, port } = context.settings;
  const app = await NestFactory.create<NestFastifyApplication>(rootModule(GatewayModule, context), newHttpAdapter(), {
    ...nestOptions,
    bodyParser: false,
  });
  admitRequests(app.getHttpAdapter().getInstance(), app.get(Access));
  await app.listen(port, host).catch(async (error: unknown) => {
    await app.close();
    throw listenError(error, host, port);
  });
  return app;
};
