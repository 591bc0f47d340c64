import { Controller } from '@nestjs/common';
import type { AnswerTo, CallOf } from '../api/operation.ts';
import { Call, Route } from '../rest/route.ts';
import {
  createOrganizationKey,
  createPortalLink,
  createPublisherKey,
  getCaller,
  listOrganizationKeys,
  listPublisherKeys,
  revokeOrganizationKey,
  revokePublisherKey,
} from './key.operations.ts';
import { KeysService } from './keys.service.ts';
import { PortalLinks } from './portal-links.ts';

@Controller()
export class KeysController {
  constructor(
    private readonly keys: KeysService,
    private readonly links: PortalLinks,
  ) {}

  @Route(createOrganizationKey)
  create(@Call() { params, body }: CallOf<typeof createOrganizationKey>): AnswerTo<typeof createOrganizationKey> {
    return this.keys.create(params.id, body);
  }

  @Route(listOrganizationKeys)
  list(@Call() { params, query }: CallOf<typeof listOrganizationKeys>): AnswerTo<typeof listOrganizationKeys> {
    return this.keys.list(params.id, query);
  }

  @Route(revokeOrganizationKey)
  revoke(@Call() { params }: CallOf<typeof revokeOrganizationKey>): AnswerTo<typeof revokeOrganizationKey> {
    return this.keys.revoke(params.id, params.key_id);
  }

  @Route(createPublisherKey)
  createPublisher(@Call() { body }: CallOf<typeof createPublisherKey>): AnswerTo<typeof createPublisherKey> {
    return this.keys.create(null, body);
  }

  @Route(listPublisherKeys)
  listPublishers(@Call() { query }: CallOf<typeof listPublisherKeys>): AnswerTo<typeof listPublisherKeys> {
    return this.keys.list(null, query);
  }

  @Route(revokePublisherKey)
  revokePublisher(@Call() { params }: CallOf<typeof revokePublisherKey>): AnswerTo<typeof revokePublisherKey> {
    return this.keys.revoke(null, params.key_id);
  }

  @Route(createPortalLink)
  createLink(@Call() { caller, params, body }: CallOf<typeof createPortalLink>): AnswerTo<typeof createPortalLink> {
    return this.links.create(caller, params.id, body);
  }

  @Route(getCaller)
  describe(@Call() { caller }: CallOf<typeof getCaller>): AnswerTo<typeof getCaller> {
    return this.keys.describe(caller);
  }
}
