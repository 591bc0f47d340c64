import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { ADMIN_KEY_FILE, dataFolder, playgroundFolder } from '../data-folder.ts';
import { servingGateway } from '../last-start.ts';
import { EXIT, Failure, messageOf } from './failure.ts';

/** Where to send a request, and with which key. It is asked for each request. */
export type Target = () => { url: string; key: string };

/** The Godwit that the settings name, or else the one that runs on this user's data folder. */
export function findTarget(env: NodeJS.ProcessEnv): Target {
  const [url, key] = [env.GODWIT_URL?.trim(), env.GODWIT_API_KEY?.trim()];
  if (key && !/^[!-~]+$/.test(key)) throw new Failure('GODWIT_API_KEY must be one key, such as gw_…', EXIT.usage);
  if (!url) return localTarget(env, key);
  if (!/^https?:\/\/[^?#@]+$/i.test(url) || !URL.canParse(url))
    throw new Failure('GODWIT_URL must be a URL such as https://webhooks.example.com.', EXIT.usage);
  if (!key) throw new Failure('GODWIT_URL is set, so GODWIT_API_KEY has to be set too.', EXIT.usage);
  return () => ({ url: url.replace(/\/+$/, ''), key });
}

function localTarget(env: NodeJS.ProcessEnv, givenKey: string | undefined): Target {
  const home = dataFolder({ home: env.GODWIT_HOME?.trim() || undefined });
  const folder = [home, playgroundFolder(home)].find((each) => reading(each, () => servingGateway(each)));
  if (!folder)
    throw new Failure(`No Godwit of yours is running on ${home}.`, EXIT.away, [
      'Start "godwit up" or "godwit dev", or set GODWIT_URL and GODWIT_API_KEY.',
    ]);

  return () => {
    // Once it has stopped, anyone may take its port.
    const gateway = reading(folder, () => servingGateway(folder));
    if (!gateway) throw new Failure(`The Godwit on ${folder} has stopped.`, EXIT.away);
    const keptKey = () => reading(folder, () => readFileSync(join(folder, ADMIN_KEY_FILE), 'utf8'));
    const key = givenKey || (gateway.keepsAdminKey ? keptKey() : env.GODWIT_ADMIN_KEY)?.trim();
    if (!key)
      throw new Failure('Godwit was started with GODWIT_ADMIN_KEY: set that here too, or GODWIT_API_KEY.', EXIT.usage);
    return { url: gateway.url, key };
  };
}

function reading<T>(folder: string, read: () => T): T {
  try {
    return read();
  } catch (error) {
    throw new Failure(`Cannot read ${folder} (${messageOf(error)}): set GODWIT_URL and GODWIT_API_KEY.`, EXIT.usage);
  }
}
