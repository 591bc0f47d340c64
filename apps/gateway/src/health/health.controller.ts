import { questions, type AnswerOf, type RequestOf } from '@godwit/contracts';
import { Answers } from '@godwit/runtime';
import { Controller } from '@nestjs/common';
import type { AnswerTo, CallOf } from '../api/operation.ts';
import { Call, Route } from '../rest/route.ts';
import { getWebhookHealth } from './health.operations.ts';
import { HealthService } from './health.service.ts';

@Controller()
export class HealthController {
  constructor(private readonly health: HealthService) {}

  @Route(getWebhookHealth)
  get(@Call() { organizationId, params, query }: CallOf<typeof getWebhookHealth>): AnswerTo<typeof getWebhookHealth> {
    return this.health.get(organizationId, params.id, query);
  }

  @Answers(questions.describeEndpoint)
  describe(
    request: RequestOf<typeof questions.describeEndpoint>,
  ): Promise<AnswerOf<typeof questions.describeEndpoint>> {
    return this.health.describe(request.organizationId, request.endpointId);
  }
}
