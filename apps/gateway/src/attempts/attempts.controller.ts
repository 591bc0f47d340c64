import { Controller } from '@nestjs/common';
import type { AnswerTo, CallOf } from '../api/operation.ts';
import { Call, Route } from '../rest/route.ts';
import { listWebhookAttempts } from './attempt.operations.ts';
import { AttemptsService } from './attempts.service.ts';

@Controller()
export class AttemptsController {
  constructor(private readonly attempts: AttemptsService) {}

  @Route(listWebhookAttempts)
  list(
    @Call() { organizationId, params, query }: CallOf<typeof listWebhookAttempts>,
  ): AnswerTo<typeof listWebhookAttempts> {
    return this.attempts.list(organizationId, params.id, query);
  }
}
