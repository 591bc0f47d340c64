import { publicUrlOf, type Settings } from '@godwit/runtime';
import { checkSettings } from './check-settings.ts';
import { dataFolder, playgroundFolder } from './data-folder.ts';
import { playDemo } from './demo/demo.ts';
import { startMailCatcher } from './demo/mail-catcher.ts';
import { startSampleTraffic } from './demo/sample-traffic.ts';
import { startOneMachine } from './one-machine.ts';
import { serve } from './serve.ts';

const LOOPBACK_NETWORKS = ['127.0.0.0/8', '::1/128'];

export function dev(): Promise<never> {
  return serve(async (onStop) => {
    const settings = checkSettings(process.env);
    const env = {
      ...process.env,
      ...(await caughtEmail(settings)),
      GODWIT_ALLOW_NETWORKS: [...settings.allowNetworks, ...LOOPBACK_NETWORKS].join(),
    };
    const godwit = await startOneMachine(playgroundFolder(dataFolder(settings)), env, onStop);
    console.log(`Godwit is ready at ${godwit.url}\n`);
    const traffic = await startSampleTraffic(godwit);
    onStop.defer(() => traffic.stop());
    await playDemo(godwit);
  });
}

/** Unless the user names a mail server, to try it out. */
async function caughtEmail(settings: Settings): Promise<NodeJS.ProcessEnv> {
  if (settings.smtp) return {};
  return {
    GODWIT_SMTP_URL: await startMailCatcher(),
    GODWIT_MAIL_FROM: 'Godwit <godwit@example.com>',
    GODWIT_PUBLIC_URL: publicUrlOf(settings),
  };
}
