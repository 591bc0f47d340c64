import { log } from '@godwit/runtime';
import { checkPorts, checkSettings } from './check-settings.ts';
import { serve } from './serve.ts';
import { startHere, type ServiceName } from './services.ts';
import { startServices } from './start-services.ts';

export function run(names: ServiceName[]): Promise<never> {
  return serve(async (onStop) => {
    const settings = checkSettings(process.env);
    await checkPorts(settings, names.includes('gateway'));
    await startServices(names, startHere, settings, onStop);
    log.info({ services: names, port: settings.port }, 'Ready');
  });
}
