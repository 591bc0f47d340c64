import { checkSettings } from './check-settings.ts';
import { dataFolder } from './data-folder.ts';
import { startOneMachine } from './one-machine.ts';
import { serve } from './serve.ts';

export function up(): Promise<never> {
  return serve(async (onStop) => {
    const folder = dataFolder(checkSettings(process.env));
    const { url, adminKeyFile } = await startOneMachine(folder, process.env, onStop);
    console.log(`Godwit is ready at ${url}\nThe admin key is in ${adminKeyFile ?? 'GODWIT_ADMIN_KEY'}`);
  });
}
