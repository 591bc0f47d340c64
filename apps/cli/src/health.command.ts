import { checkSettings } from './check-settings.ts';
import { reachInstall } from './reach-install.ts';
import { serve } from './serve.ts';

export function rebuild(): Promise<never> {
  return serve(async (onStop, stop) => {
    const { rebuildHealth } = await import('@godwit/endpoint-health');
    const settings = await reachInstall(checkSettings(process.env), process.env, onStop);
    const { endpoints, facts } = await rebuildHealth(settings);
    console.log(`Health is rebuilt. Endpoints with a history: ${endpoints}. Attempts and changes read: ${facts}.`);
    stop();
  });
}
