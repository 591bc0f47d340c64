import type { RunningService, ServiceContext, StartService } from '@godwit/runtime';

/** Every service, in the order of stopping: first what takes in work, last what records it. */
const services = {
  gateway: () => import('@godwit/gateway'),
  replay: () => import('@godwit/replay'),
  scheduler: () => import('@godwit/scheduler'),
  dispatcher: () => import('@godwit/dispatcher'),
  'attempt-ledger': () => import('@godwit/attempt-ledger'),
  'endpoint-health': () => import('@godwit/endpoint-health'),
  notifier: () => import('@godwit/notifier'),
} satisfies Record<string, () => Promise<{ start: StartService }>>;

export type ServiceName = keyof typeof services;

export const serviceNames = Object.keys(services) as ServiceName[];

/** Decides where a service runs. */
export type Starter = (name: ServiceName, context: ServiceContext) => Promise<RunningService>;

export const startHere: Starter = async (name, context) => (await services[name]()).start(context);
