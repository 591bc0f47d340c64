import { KafkaModule } from '@godwit/kafka';
import { DatabaseModule, StoredOffsets } from '@godwit/postgres';
import { Asker, SecretBox } from '@godwit/runtime';
import { Module } from '@nestjs/common';
import { APP_FILTER } from '@nestjs/core';
import { Access } from './access/access.ts';
import { KeyEntity } from './access/key.entity.ts';
import { Keyring } from './access/keyring.ts';
import { KeysController } from './access/keys.controller.ts';
import { KeysService } from './access/keys.service.ts';
import { PortalLinks } from './access/portal-links.ts';
import { CallRunner } from './api/call-runner.ts';
import { AttemptsController } from './attempts/attempts.controller.ts';
import { AttemptsService } from './attempts/attempts.service.ts';
import { CatalogController } from './catalog/catalog.controller.ts';
import { Catalog } from './catalog/catalog.ts';
import { EventTypeEntity } from './catalog/event-type.entity.ts';
import { EndpointCaller } from './endpoints/endpoint-caller.ts';
import { EndpointRecovery } from './endpoints/endpoint-recovery.ts';
import { EndpointVault } from './endpoints/endpoint-vault.ts';
import { EndpointEntity } from './endpoints/endpoint.entity.ts';
import { EndpointOutbox } from './endpoints/endpoint.outbox.ts';
import { EndpointsController } from './endpoints/endpoints.controller.ts';
import { EndpointsService } from './endpoints/endpoints.service.ts';
import { Resealer } from './endpoints/resealer.ts';
import { IdempotencyStore } from './idempotency/idempotency.store.ts';
import { Idempotency } from './idempotency/idempotency.ts';
import { InboxPositions } from './inbox/inbox-positions.ts';
import { InboxConsumer } from './inbox/inbox.consumer.ts';
import { KeyRotation } from './key-rotation.ts';
import { AddCallSeeds1798898500000 } from './migrations/add-call-seeds.ts';
import { AddSealedPasswords1798898400000 } from './migrations/add-sealed-passwords.ts';
import { CreateAccess1798889700000 } from './migrations/create-access.ts';
import { EventLogController } from './events/event-log.controller.ts';
import { EventLogService } from './events/event-log.service.ts';
import { CreateErasures1798890300000 } from './migrations/create-erasures.ts';
import { HealthConsumer, HealthOffsets } from './health/health.consumer.ts';
import { HealthController } from './health/health.controller.ts';
import { HealthService } from './health/health.service.ts';
import { CreateConfiguration1798848000000 } from './migrations/create-configuration.ts';
import { ReferenceController } from './openapi/reference.controller.ts';
import { OrganizationEntity } from './organizations/organization.entity.ts';
import { OrganizationsController } from './organizations/organizations.controller.ts';
import { OrganizationsService } from './organizations/organizations.service.ts';
import { ClaimStore } from './publishing/claim.store.ts';
import { EventsController } from './publishing/events.controller.ts';
import { Publisher } from './publishing/publisher.ts';
import { ReservedPool } from './reserved-pool.ts';
import { ReplaysController } from './replays/replays.controller.ts';
import { ReplaysService } from './replays/replays.service.ts';
import { Resender } from './replays/resender.ts';
import { ErrorFilter } from './rest/error.filter.ts';
import { ProbesController } from './rest/probes.controller.ts';
import { StatsController } from './stats/stats.controller.ts';
import { StatsService } from './stats/stats.service.ts';
import { LagMetrics } from './status/lag-metrics.ts';
import { StatusController } from './status/status.controller.ts';
import { StatusService } from './status/status.service.ts';

export const schema = {
  name: 'gateway',
  entities: [EndpointEntity, EventTypeEntity, KeyEntity, OrganizationEntity],
  migrations: [
    CreateConfiguration1798848000000,
    CreateErasures1798890300000,
    CreateAccess1798889700000,
    AddSealedPasswords1798898400000,
    AddCallSeeds1798898500000,
  ],
};

@Module({
  imports: [KafkaModule, DatabaseModule.for(schema)],
  controllers: [
    AttemptsController,
    CatalogController,
    EndpointsController,
    EventLogController,
    EventsController,
    InboxConsumer,
    KeysController,
    HealthConsumer,
    HealthController,
    OrganizationsController,
    ProbesController,
    ReferenceController,
    StatsController,
    StatusController,
    ReplaysController,
  ],
  providers: [
    { provide: APP_FILTER, useClass: ErrorFilter },
    Access,
    Asker,
    AttemptsService,
    CallRunner,
    Catalog,
    ClaimStore,
    EndpointCaller,
    EndpointOutbox,
    EndpointRecovery,
    EndpointVault,
    EndpointsService,
    EventLogService,
    Idempotency,
    IdempotencyStore,
    InboxPositions,
    KeyRotation,
    Keyring,
    KeysService,
    LagMetrics,
    HealthOffsets,
    HealthService,
    OrganizationsService,
    PortalLinks,
    Publisher,
    ReservedPool.provider,
    ReplaysService,
    Resealer,
    Resender,
    SecretBox,
    StatsService,
    StatusService,
    StoredOffsets,
  ],
})
export class GatewayModule {}
