import { log } from '@godwit/runtime';
import { checkPorts, checkSettings } from './check-settings.ts';
import { serve } from './serve.ts';
import { membersNamed } from './service-group.ts';
import type { ServiceName } from './services.ts';
import { startServices } from './start-services.ts';

export function run(names: ServiceName[]): Promise<never> {
  return serve(async (onStop) => {
    const settings = checkSettings(process.env);
    await checkPorts(settings, names.includes('gateway'));
    await startServices(membersNamed(names), settings, onStop);
    log.info({ services: names, port: settings.port }, 'Ready');
  });
}
