import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { SetupError } from './setup-error.js';

/**
 * Runs one step of the set-up. Its progress goes to standard error, which keeps standard output fit for scripts.
 * @param {string} failure What to tell the user when it fails.
 * @param {string} program
 * @param {string[]} args
 * @param {{ cwd?: string, env?: NodeJS.ProcessEnv }} [options]
 */
export async function run(failure, program, args, options) {
  const child = spawn(program, args, { ...options, stdio: ['ignore', 2, 2] });
  const end = () => child.kill();
  process.prependListener('exit', end);
  await once(child, 'exit').catch(() => undefined);
  process.off('exit', end);
  if (child.exitCode !== 0) throw new SetupError(failure);
}
