import type { Type } from '@nestjs/common';
import type { ModulesContainer } from '@nestjs/core';
import { FASTIFY_ROUTE_CONFIG_METADATA } from '@nestjs/platform-fastify/constants.js';
import type { Operation } from './operation.ts';

/** An operation, and the controller method that serves it. */
export interface FoundRoute {
  operation: Operation;
  controller: Type;
  method: string;
}

export function findRoutes(controllers: Type[]): FoundRoute[] {
  return controllers.flatMap((controller) =>
    Object.entries(Object.getOwnPropertyDescriptors(controller.prototype)).flatMap(([method, { value }]) => {
      if (typeof value !== 'function') return [];
      const config = Reflect.getMetadata(FASTIFY_ROUTE_CONFIG_METADATA, value as object) as
        { operation?: Operation } | undefined;
      return config?.operation ? { operation: config.operation, controller, method } : [];
    }),
  );
}

/** Every controller of a running application. */
export function controllersIn(modules: ModulesContainer): Type[] {
  return [...modules.values()].flatMap(({ controllers }) => [...controllers.keys()] as Type[]);
}
