import { KafkaModule } from '@godwit/kafka';
import { DatabaseModule } from '@godwit/postgres';
import { Asker, SecretBox } from '@godwit/runtime';
import { Module } from '@nestjs/common';
import { APP_FILTER } from '@nestjs/core';
import { AttemptsController } from './attempts/attempts.controller.ts';
import { AttemptsService } from './attempts/attempts.service.ts';
import { EndpointCaller } from './endpoints/endpoint-caller.ts';
import { EndpointVault } from './endpoints/endpoint-vault.ts';
import { EndpointEntity } from './endpoints/endpoint.entity.ts';
import { EndpointOutbox } from './endpoints/endpoint.outbox.ts';
import { EndpointsController } from './endpoints/endpoints.controller.ts';
import { EndpointsService } from './endpoints/endpoints.service.ts';
import { CreateConfiguration1798848000000 } from './migrations/create-configuration.ts';
import { ReferenceController } from './openapi/reference.controller.ts';
import { OrganizationEntity } from './organizations/organization.entity.ts';
import { OrganizationsController } from './organizations/organizations.controller.ts';
import { OrganizationsService } from './organizations/organizations.service.ts';
import { ClaimStore } from './publishing/claim.store.ts';
import { EventsController } from './publishing/events.controller.ts';
import { Publisher } from './publishing/publisher.ts';
import { ErrorFilter } from './rest/error.filter.ts';
import { ProbesController } from './rest/probes.controller.ts';

@Module({
  imports: [
    KafkaModule,
    DatabaseModule.for({
      name: 'gateway',
      entities: [EndpointEntity, OrganizationEntity],
      migrations: [CreateConfiguration1798848000000],
    }),
  ],
  controllers: [
    AttemptsController,
    EndpointsController,
    EventsController,
    OrganizationsController,
    ProbesController,
    ReferenceController,
  ],
  providers: [
    { provide: APP_FILTER, useClass: ErrorFilter },
    Asker,
    AttemptsService,
    ClaimStore,
    EndpointCaller,
    EndpointOutbox,
    EndpointVault,
    EndpointsService,
    OrganizationsService,
    Publisher,
    SecretBox,
  ],
})
export class GatewayModule {}
