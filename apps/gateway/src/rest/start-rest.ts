import { listenError, publicUrlOf, type Settings } from '@godwit/runtime';
import type { NestFastifyApplication } from '@nestjs/platform-fastify';
import { Access } from '../access/access.ts';
import { serveDashboard } from '../dashboard/serve-dashboard.ts';
import { admitRequests } from './admit-requests.ts';

/** Serves the REST API and the dashboard. */
export async function startRest(app: NestFastifyApplication, settings: Settings): Promise<void> {
  const { host, port } = settings;
  const fastify = app.getHttpAdapter().getInstance();
  admitRequests(fastify, app.get(Access));
  fastify.decorate('docsUrl', `${publicUrlOf(settings)}/docs`);
  await serveDashboard(fastify, settings);
  await app.listen(port, host).catch((error: unknown) => {
    throw listenError(error, host, port);
  });
}
