import { existsSync } from 'node:fs';
import { pathFolders, programsIn } from './find-tool.js';
import { run } from './run.js';
import { SetupError } from './setup-error.js';

const PROGRAMS = ['chromium', 'chromium-browser', 'google-chrome'];
const MAC_PROGRAM = '/Applications/Google Chrome.app/Contents/MacOS/Google Chrome';

/** For the dashboard's tests and benchmark. conda-forge has no Chromium, so only root can have one installed. */
export async function findChromium() {
  const { CHROME_BIN } = process.env;
  if (CHROME_BIN && !existsSync(CHROME_BIN))
    throw new SetupError(`CHROME_BIN names ${CHROME_BIN}, which does not exist.`);
  const find = () =>
    [...PROGRAMS.flatMap((program) => programsIn(pathFolders(), program)), MAC_PROGRAM].find(existsSync);
  const advice = `Install it with "${installCommand()}", or set CHROME_BIN to its path.`;

  if (!CHROME_BIN && !find() && process.getuid?.() === 0 && existsSync('/usr/bin/apt-get')) {
    console.error('Installing Chromium with apt-get. This happens once.');
    const env = { ...process.env, DEBIAN_FRONTEND: 'noninteractive' };
    for (const args of [['update'], ['install', '--no-install-recommends', 'chromium']])
      await run(`Chromium could not be installed. ${advice}`, 'apt-get', ['-qq', '--yes', ...args], { env });
  }
  const found = CHROME_BIN || find();
  if (!found) throw new SetupError(`The dashboard's tests need Chromium. ${advice}`);
  return found;
}

function installCommand() {
  if (process.platform === 'darwin') return 'brew install --cask google-chrome';
  return `sudo ${existsSync('/usr/bin/dnf') ? 'dnf' : 'apt'} install chromium`;
}
