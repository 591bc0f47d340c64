import { Controller } from '@nestjs/common';
import type { AnswerTo, CallOf } from '../api/operation.ts';
import { Call, Route } from '../rest/route.ts';
import { createWebhookReplay, listWebhookReplays, resendWebhookEvent } from './replay.operations.ts';
import { ReplaysService } from './replays.service.ts';
import { Resender } from './resender.ts';

@Controller()
export class ReplaysController {
  constructor(
    private readonly replays: ReplaysService,
    private readonly resender: Resender,
  ) {}

  @Route(createWebhookReplay)
  create(@Call() { organizationId, params, body }: CallOf<typeof createWebhookReplay>): Promise<void> {
    return this.replays.request(organizationId, params.id, body);
  }

  @Route(listWebhookReplays)
  list(
    @Call() { organizationId, params, query }: CallOf<typeof listWebhookReplays>,
  ): AnswerTo<typeof listWebhookReplays> {
    return this.replays.list(organizationId, params.id, query);
  }

  @Route(resendWebhookEvent)
  resend(@Call() { organizationId, params }: CallOf<typeof resendWebhookEvent>): Promise<void> {
    return this.resender.resend(organizationId, params.id, params.event_id);
  }
}
