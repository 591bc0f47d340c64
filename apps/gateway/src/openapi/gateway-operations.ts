import type { Type } from '@nestjs/common';
import { findRoutes } from '../api/find-routes.ts';
import { GatewayModule } from '../gateway.module.ts';

/** Every operation, read from the module's declaration, so that nothing has to be started. */
export const gatewayOperations = findRoutes(Reflect.getMetadata('controllers', GatewayModule) as Type[]).map(
  ({ operation }) => operation,
);
