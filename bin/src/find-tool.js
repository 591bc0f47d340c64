import { spawnSync } from 'node:child_process';
import { existsSync, readdirSync } from 'node:fs';
import { delimiter, join, resolve } from 'node:path';
import { installOnce, isInstalled, userCache } from './cache.js';
import { run } from './run.js';
import { SetupError } from './setup-error.js';

/** Root's own cache is closed to other users. */
const SYSTEM_CACHE = '/var/cache/godwit';

/**
 * @typedef {object} Tool
 * @property {string} title Its name and version, as a message gives them.
 * @property {string} program
 * @property {string[]} versionArgs
 * @property {(versionOutput: string) => boolean} accepts
 * @property {string[]} folders Where it may be, apart from the PATH.
 * @property {string} condaSpec
 * @property {{ apt: string, dnf: string, brew: string }} commands How the user can install it.
 * @property {boolean} [forEveryone] Whether root is installing it for another user to run.
 * @property {{ uid?: number, gid?: number, env?: NodeJS.ProcessEnv }} [runAs]
 */

/**
 * Answers the path of a tool's program: the machine's own, or else one from conda-forge in the cache.
 * @param {Tool} tool
 */
export async function findTool(tool) {
  const { title, program, condaSpec, forEveryone } = tool;
  const cache = forEveryone ? SYSTEM_CACHE : userCache();
  const name = condaSpec.replace('=', '-');
  const cached = isInstalled(join(cache, name)) ? [join(cache, name, 'bin')] : [];
  const found = programsIn([...pathFolders(), ...tool.folders, ...cached], program).find((path) => works(tool, path));
  if (found) return found;

  const [conda] = ['micromamba', 'mamba', 'conda'].flatMap((installer) => programsIn(pathFolders(), installer));
  const byHand = `install it with "${commandForPlatform(tool)}" and start again`;
  if (!conda) throw new SetupError(`Godwit needs ${title}: ${byHand}.`);
  const install = async (/** @type {string} */ prefix) => {
    console.error(`Installing ${title} from conda-forge into ${prefix}. This happens once.`);
    const args = ['create', '--yes', '--prefix', prefix, '--override-channels', '--channel', 'conda-forge', condaSpec];
    // Conda links files from its own cache, where they may be private.
    const env = { ...process.env, ...(forEveryone && { CONDA_PKGS_DIRS: join(cache, 'packages') }) };
    await run(`${title} could not be fetched from conda-forge: check the network, or ${byHand}.`, conda, args, { env });
  };
  const umask = forEveryone ? process.umask(0o022) : undefined;
  const installed = join(await installOnce(name, install, cache), 'bin', program);
  if (umask !== undefined) process.umask(umask);
  if (!works(tool, installed)) throw new SetupError(`${title} from conda-forge does not run here: ${byHand}.`);
  return installed;
}

/**
 * The bin folders of the versions that lie side by side in `parent`, the newest first.
 * @param {string} parent
 * @param {string} [prefix]
 */
export function versionFolders(parent, prefix = '') {
  return (existsSync(parent) ? readdirSync(parent) : [])
    .filter((name) => name.startsWith(prefix))
    .sort((a, b) => b.localeCompare(a, 'en', { numeric: true }))
    .map((name) => join(parent, name, 'bin'));
}

export function pathFolders() {
  return (process.env.PATH ?? '').split(delimiter).filter(Boolean);
}

/**
 * @param {string[]} folders
 * @param {string} program
 */
export function programsIn(folders, program) {
  return folders.map((folder) => resolve(folder, program)).filter((path) => existsSync(path));
}

/**
 * @param {Tool} tool
 * @param {string} path
 */
function works({ versionArgs, accepts, runAs }, path) {
  const { status, stdout, stderr } = spawnSync(path, versionArgs, { ...runAs, cwd: '/', encoding: 'utf8' });
  return status === 0 && accepts(stdout + stderr);
}

/** @param {Tool} tool */
function commandForPlatform({ commands }) {
  if (process.platform === 'darwin') return commands.brew;
  return existsSync('/usr/bin/dnf') ? commands.dnf : commands.apt;
}
