import { spawn } from 'node:child_process';
import { constants } from 'node:os';
import { dirname, join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { SetupError } from './setup-error.js';
import { findNode } from './tools.js';
import { isCheckout, prepareWorkspace, ROOT } from './workspace.js';

const STOP_SIGNALS = /** @type {const} */ (['SIGINT', 'SIGTERM', 'SIGHUP']);

/**
 * Sets up whatever is missing, and then runs a script of the workspace on a Node that is new enough.
 * @param {string[]} command The script, from the workspace's root, and its arguments.
 * @param {{ nodeOptions?: string[], environment?: Record<string, string>, tethered?: boolean }} options A tethered
 *   script gets a channel that closes if the launcher is killed.
 */
export async function launch([script = '', ...args], { nodeOptions = [], environment = {}, tethered = false }) {
  // Exiting, unlike dying of the signal, also ends the step of the set-up that is under way.
  for (const signal of STOP_SIGNALS) process.on(signal, exitAsIfBy);
  const node = await setUp();
  const nodeArgs = [...nodeOptions, join(ROOT, script), ...args];
  for (const [name, value] of Object.entries(environment)) process.env[name] ??= value;
  if (tethered && node === process.execPath && nodeOptions.length === 0) {
    // Starting Node a second time would slow every command.
    for (const signal of STOP_SIGNALS) process.off(signal, exitAsIfBy);
    process.argv = [node, ...nodeArgs];
    await import(pathToFileURL(join(ROOT, script)).href);
    return;
  }
  process.execve?.(node, [node, ...nodeArgs], process.env);

  // Node 20 cannot replace itself, so it stays as a thin parent.
  const child = spawn(node, nodeArgs, { stdio: tethered ? [0, 1, 2, 'ipc'] : 'inherit' });
  for (const signal of STOP_SIGNALS) process.on(signal, () => child.kill(signal)).off(signal, exitAsIfBy);
  child.on('exit', (code, signal) => (signal ? exitAsIfBy(signal) : process.exit(code)));
}

async function setUp() {
  try {
    if (process.platform === 'win32') throw new SetupError('Godwit runs on Linux and macOS: on Windows, use WSL.');
    const node = await findNode();
    process.env.PATH = `${dirname(node)}:${process.env.PATH ?? ''}`;
    if (isCheckout) await prepareWorkspace(node);
    return node;
  } catch (error) {
    if (!(error instanceof SetupError)) throw error;
    console.error(error.message);
    process.exit(1);
  }
}

/** @param {NodeJS.Signals} signal */
function exitAsIfBy(signal) {
  process.exit(128 + constants.signals[signal]);
}
