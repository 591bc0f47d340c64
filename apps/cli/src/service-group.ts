import {
  describeError,
  log,
  within,
  type RunningService,
  type ServiceContext,
  type StartService,
} from '@godwit/runtime';
import { serviceNames, services, type ServiceName } from './services.ts';

/** What a service gets for stopping, beyond the requests under way. It runs out only while a server is away. */
const STOP_MARGIN_MS = 15_000;

export interface Member {
  name: string;
  start: StartService;
}

/** The named services, to run in this thread, in the order of stopping. */
export function membersNamed(names: ServiceName[]): Member[] {
  return serviceNames
    .filter((name) => names.includes(name))
    .map((name) => ({ name, start: async (context) => (await services[name]()).start(context) }));
}

/** Services that start together and stop in order. */
export class ServiceGroup {
  private readonly started = new Map<Member, RunningService>();

  constructor(
    private readonly members: Member[],
    private readonly context: ServiceContext,
  ) {
    // Otherwise a probe that comes before the slowest service has added its checks would pass.
    context.readiness.watch('start-up', () => this.started.size === members.length);
  }

  async start(): Promise<void> {
    await Promise.all(this.members.map(async (member) => this.started.set(member, await member.start(this.context))));
  }

  /** Stops those that have started, and answers whether all did so cleanly. */
  async stop(): Promise<boolean> {
    let clean = true;
    for (const member of this.members) {
      const service = this.started.get(member);
      if (!service) continue;
      await within(this.context.settings.requestTimeoutMs + STOP_MARGIN_MS, service.close()).catch((error: unknown) => {
        log.error({ error: describeError(error) }, `The ${member.name} did not stop cleanly`);
        clean = false;
      });
    }
    return clean;
  }
}
