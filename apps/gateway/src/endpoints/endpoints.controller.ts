import { Controller } from '@nestjs/common';
import type { AnswerTo, CallOf } from '../api/operation.ts';
import { Call, Route } from '../rest/route.ts';
import {
  createWebhook,
  deleteWebhook,
  getWebhook,
  listWebhooks,
  rotateWebhookSecret,
  testWebhook,
  updateWebhook,
} from './endpoint.operations.ts';
import { EndpointsService } from './endpoints.service.ts';

@Controller()
export class EndpointsController {
  constructor(private readonly endpoints: EndpointsService) {}

  @Route(createWebhook)
  create(@Call() { organizationId, body }: CallOf<typeof createWebhook>): AnswerTo<typeof createWebhook> {
    return this.endpoints.create(organizationId, body);
  }

  @Route(listWebhooks)
  list(@Call() { organizationId, query }: CallOf<typeof listWebhooks>): AnswerTo<typeof listWebhooks> {
    return this.endpoints.list(organizationId, query);
  }

  @Route(getWebhook)
  get(@Call() { organizationId, params }: CallOf<typeof getWebhook>): AnswerTo<typeof getWebhook> {
    return this.endpoints.get(organizationId, params.id);
  }

  @Route(updateWebhook)
  update(@Call() { organizationId, params, body }: CallOf<typeof updateWebhook>): AnswerTo<typeof updateWebhook> {
    return this.endpoints.update(organizationId, params.id, body);
  }

  @Route(rotateWebhookSecret)
  rotateSecret(
    @Call() { organizationId, params }: CallOf<typeof rotateWebhookSecret>,
  ): AnswerTo<typeof rotateWebhookSecret> {
    return this.endpoints.rotateSecret(organizationId, params.id);
  }

  @Route(testWebhook)
  test(@Call() { organizationId, params, body }: CallOf<typeof testWebhook>): AnswerTo<typeof testWebhook> {
    return this.endpoints.test(organizationId, params.id, body.event_type ?? undefined);
  }

  @Route(deleteWebhook)
  delete(@Call() { organizationId, params }: CallOf<typeof deleteWebhook>): AnswerTo<typeof deleteWebhook> {
    return this.endpoints.delete(organizationId, params.id);
  }
}
