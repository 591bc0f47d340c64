export { expressHandler, fastifyPlugin, mountInNest, nodeHandler } from './http/adapters.ts';
export { Receiver, type ReceiverOptions } from './http/receiver.ts';
export { Inbox, type InboxOptions, type SetAsideEvent } from './inbox/inbox.ts';
export type { Handler, HandlerContext, Transaction } from './inbox/run-handler.ts';
export type { Worker, WorkerOptions } from './inbox/worker.ts';
export { mergeCost, totalCost, type MergedCost, type Money } from './state/cost.ts';
export { isNewer, newest, type Stamp, type Stamped } from './state/newest.ts';
export type { WebhookEvent } from './webhook-event.ts';
