import { topics } from '@godwit/contracts';
import { startConsuming } from '@godwit/kafka';
import type { StartService } from '@godwit/runtime';
import { DispatcherModule } from './dispatcher.module.ts';
import { GROUP, Partitions } from './partitions/partitions.ts';

export const start: StartService = (context) =>
  startConsuming(DispatcherModule, context, {
    group: GROUP,
    topics: [topics.events, topics.deliveries],
    owner: Partitions,
  });
