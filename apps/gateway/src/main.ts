import { consuming, inboxTopic } from '@godwit/kafka';
import { listenError, nestOptions, publicUrlOf, rootModule, type StartService } from '@godwit/runtime';
import { NestFactory } from '@nestjs/core';
import type { NestFastifyApplication } from '@nestjs/platform-fastify';
import { Access } from './access/access.ts';
import { serveDashboard } from './dashboard/serve-dashboard.ts';
import { GatewayModule } from './gateway.module.ts';
import { startGrpc } from './grpc/grpc-transport.ts';
import { INBOX_GROUP, InboxPositions } from './inbox/inbox-positions.ts';
import { startHealthTransports } from './health/start-health-transports.ts';
import { admitRequests } from './rest/admit-requests.ts';
import { newHttpAdapter } from './rest/http-adapter.ts';

export const start: StartService = async (context) => {
  const { host, port } = context.settings;
  const app = await NestFactory.create<NestFastifyApplication>(rootModule(GatewayModule, context), newHttpAdapter(), {
    ...nestOptions,
    bodyParser: false,
  });
  const fastify = app.getHttpAdapter().getInstance();
  admitRequests(fastify, app.get(Access));
  fastify.decorate('docsUrl', `${publicUrlOf(context.settings)}/docs`);
  await serveDashboard(fastify, context.settings);
  try {
    await app.listen(port, host);
    await startGrpc(app, context);
    const inbox = consuming({ group: INBOX_GROUP, topics: [inboxTopic], owner: InboxPositions, optional: true });
    await app.connectMicroservice(inbox).listen();
    await startHealthTransports(app, context.settings);
  } catch (error) {
    await app.close();
    throw listenError(error, host, port);
  }
  return app;
};
