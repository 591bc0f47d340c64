import { rmSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { launch } from './src/launch.js';
import { PACKED, ROOT } from './src/workspace.js';

/*
 * Fills the npm package. "prepare" is the only script that npm runs both for `npm pack` and for a git URL. It also runs
 * it after installing the checkout's own packages, perhaps for the launcher, and then there is nothing to do.
 */
const { env } = process;
const inGitClone = env._PACOTE_NO_PREPARE_ !== undefined;
const forAnotherProject = resolve(env.npm_config_local_prefix ?? ROOT) !== resolve(ROOT);

if (inGitClone && env.npm_config_global === 'true' && env.npm_config_install_links !== 'true') {
  console.error('Add --install-links to this command. Without it, npm links "godwit" to a clone that it then deletes.');
  process.exit(1);
}
if (env.npm_command === 'pack' || forAnotherProject) {
  rmSync(join(ROOT, PACKED), { recursive: true, force: true });
  await launch(['deploy/dist/assemble.js', join(ROOT, PACKED)], {});
}
