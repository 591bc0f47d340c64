import { Cluster } from '@godwit/kafka';
import { Readiness } from '@godwit/runtime';
import { Controller, Res } from '@nestjs/common';
import type { FastifyReply } from 'fastify';
import { z } from 'zod';
import { Route } from './route.ts';

@Controller()
export class ProbesController {
  constructor(
    private readonly readiness: Readiness,
    cluster: Cluster,
  ) {
    readiness.watch('kafka', () => cluster.isReachable());
  }

  @Route({
    name: 'getHealth',
    summary: 'Whether the process is alive',
    method: 'GET',
    path: '/healthz',
    access: 'public',
    status: 200,
    answer: z.object({ alive: z.literal(true) }),
  })
  health(): { alive: true } {
    return { alive: true };
  }

  @Route({
    name: 'getReadiness',
    summary: 'Whether every service in the process can do its work',
    method: 'GET',
    path: '/readyz',
    access: 'public',
    status: 200,
    otherStatus: 503,
    answer: z.object({ ready: z.boolean(), waiting_for: z.array(z.string()) }),
  })
  async ready(@Res() reply: FastifyReply): Promise<void> {
    const report = await this.readiness.report();
    await reply.status(report.ready ? 200 : 503).send(report);
  }
}
