import { startConsuming } from '@godwit/kafka';
import type { StartService } from '@godwit/runtime';
import { Releaser } from './releaser.ts';
import { SchedulerModule } from './scheduler.module.ts';

export const start: StartService = (context) =>
  startConsuming(SchedulerModule, context, { group: 'scheduler', owner: Releaser, paceMs: 50 });
