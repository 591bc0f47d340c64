import { existsSync } from 'node:fs';
import { mkdir, readdir, readFile, writeFile } from 'node:fs/promises';
import { join, resolve } from 'node:path';
import { untilQuiet } from '../machine/cpu.ts';
import type { Options } from '../options.ts';
import { format } from '../report.ts';
import { loggedAttempts, startGodwit, temporaryFolder } from '../senders/godwit.sender.ts';
import { Customers } from './customers.ts';
import { fill } from './fill.ts';
import type { Contents, Install } from './install.ts';
import { RETRY_SCHEDULE } from './traffic.ts';

const CONTENTS_FILE = 'large-log.json';

/** Fills one `godwit up`, unless a kept folder is filled already, and prints each part's figures as they come. */
export async function measureLargeLog(options: Options, interrupted: AbortSignal): Promise<void> {
  const fault = new AbortController();
  const signal = AbortSignal.any([interrupted, fault.signal]);
  await using cleanUp = new AsyncDisposableStack();
  const home = options.keep ? resolve(options.keep) : await temporaryFolder(cleanUp);
  const kept = await keptContents(home);

  // The port is ours from before Godwit starts until it has stopped, so its deliveries can reach no one else.
  const customers = cleanUp.use(new Customers((error) => fault.abort(error)));
  await customers.listen(kept?.customersPort ?? 0);
  const godwit = cleanUp.use(await startGodwit(home, ['up'], { GODWIT_RETRY_SCHEDULE: RETRY_SCHEDULE }, signal));
  const install: Install = { godwit, home, customers, options, signal };
  const contents = kept ?? (await fill(install));
  await writeFile(join(home, CONTENTS_FILE), JSON.stringify(contents));

  const logged = await loggedAttempts(install.godwit);
  if (logged < contents.attempts) throw new Error(`The log in ${home} has begun to expire. Delete that folder.`);
  console.log(`The log holds ${format(logged)} attempts.`);
  if (options.profile) await mkdir(options.profile, { recursive: true });
  for (const part of options.parts) {
    await untilQuiet(() => godwit.process.tree(), signal);
    const profileFile = options.profile && resolve(options.profile, `large-log-${part.name}.cpuprofile`);
    if (profileFile) await godwit.process.toggleProfile(profileFile, signal);
    console.log(`\n${await part.measure(install, contents)}`);
    if (profileFile) await godwit.process.toggleProfile(profileFile, signal);
  }
}

async function keptContents(home: string): Promise<Contents | undefined> {
  const file = join(home, CONTENTS_FILE);
  if (existsSync(file)) return JSON.parse(await readFile(file, 'utf8')) as Contents;
  if (!existsSync(home) || (await readdir(home)).length === 0) return undefined;
  throw new Error(`${home} is not empty, and holds no finished large log. Give --keep a new folder.`);
}
