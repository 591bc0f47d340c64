import { Controller, Res } from '@nestjs/common';
import type { FastifyReply } from 'fastify';
import type { AnswerTo, CallOf } from '../api/operation.ts';
import { Call, Route } from '../rest/route.ts';
import { deleteOrganization, getOrganization, listOrganizations, putOrganization } from './organization.operations.ts';
import { OrganizationsService } from './organizations.service.ts';

@Controller()
export class OrganizationsController {
  constructor(private readonly organizations: OrganizationsService) {}

  @Route(putOrganization)
  async put(
    @Call() { params, body }: CallOf<typeof putOrganization>,
    // A gRPC call has none.
    @Res({ passthrough: true }) reply?: FastifyReply,
  ): AnswerTo<typeof putOrganization> {
    const { organization, created } = await this.organizations.put(params.id, body);
    if (created) reply?.status(201);
    return organization;
  }

  @Route(listOrganizations)
  list(@Call() { query }: CallOf<typeof listOrganizations>): AnswerTo<typeof listOrganizations> {
    return this.organizations.list(query);
  }

  @Route(getOrganization)
  get(@Call() { params }: CallOf<typeof getOrganization>): AnswerTo<typeof getOrganization> {
    return this.organizations.get(params.id);
  }

  @Route(deleteOrganization)
  delete(@Call() { params }: CallOf<typeof deleteOrganization>): AnswerTo<typeof deleteOrganization> {
    return this.organizations.delete(params.id);
  }
}
