import { existsSync, realpathSync } from 'node:fs';
import { homedir } from 'node:os';
import { dirname, join } from 'node:path';
import { userCache } from './cache.js';
import { findTool, versionFolders } from './find-tool.js';

const HOMEBREW_FOLDERS = ['/opt/homebrew/opt', '/usr/local/opt'];
const TRUST_STORES = ['/etc/ssl/certs/java/cacerts', '/etc/pki/java/cacerts'];
const OLDEST_POSTGRES = 15;
const DOWNLOADED_POSTGRES = 17;

/** @param {string} formula */
const homebrew = (formula) => HOMEBREW_FOLDERS.flatMap((folder) => versionFolders(folder, formula));

export async function findNode() {
  /** @param {string} version */
  const accepts = (version) => version.localeCompare('v24.11', 'en', { numeric: true }) >= 0;
  if (accepts(process.version)) return process.execPath;
  return findTool({
    title: 'Node.js 24.11 or later',
    program: 'node',
    versionArgs: ['--version'],
    accepts,
    folders: [...versionFolders(join(homedir(), '.nvm/versions/node')), ...homebrew('node')],
    condaSpec: 'nodejs=24',
    commands: { apt: 'nvm install 24', dnf: 'nvm install 24', brew: 'brew install node@24' },
  });
}

export function findJava() {
  const { JAVA_HOME } = process.env;
  return findTool({
    title: 'Java 17 or later',
    program: 'java',
    versionArgs: ['-version'],
    accepts: (output) => Number(/version "(\d+)/.exec(output)?.[1]) >= 17,
    folders: [...(JAVA_HOME ? [join(JAVA_HOME, 'bin')] : []), ...homebrew('openjdk')],
    condaSpec: 'openjdk=21',
    commands: {
      apt: 'sudo apt install default-jre-headless',
      dnf: 'sudo dnf install java-21-openjdk-headless',
      brew: 'brew install openjdk',
    },
  });
}

/**
 * Answers Maven's path, and the environment in which it runs on `java`.
 * @param {string} java
 */
export async function findMaven(java) {
  const { PATH = '', MAVEN_OPTS = '' } = process.env;
  // A downloaded Java does not know the certificate authorities that were added to this machine.
  const trustStore = java.startsWith(userCache()) && TRUST_STORES.find((path) => existsSync(path));
  const env = {
    ...process.env,
    JAVA_HOME: undefined,
    PATH: `${dirname(java)}:${PATH}`,
    MAVEN_OPTS: trustStore ? `-Djavax.net.ssl.trustStore=${trustStore} ${MAVEN_OPTS}` : MAVEN_OPTS,
  };
  const program = await findTool({
    title: 'Maven',
    program: 'mvn',
    versionArgs: ['--version'],
    accepts: (output) => output.includes('Apache Maven'),
    folders: [],
    condaSpec: 'maven=3',
    commands: { apt: 'sudo apt install maven', dnf: 'sudo dnf install maven', brew: 'brew install maven' },
    runAs: { env },
  });
  return { program, env };
}

/**
 * Answers the folder of PostgreSQL's programs.
 * @param {number | undefined} major The version that made the data, which no other can open.
 * @param {{ uid: number, gid: number } | undefined} account Who runs it, if not this user.
 */
export async function findPostgres(major, account) {
  const version = major ?? DOWNLOADED_POSTGRES;
  const initdb = await findTool({
    title: major ? `PostgreSQL ${major} (the version that made its data)` : `PostgreSQL ${OLDEST_POSTGRES} or later`,
    program: 'initdb',
    versionArgs: ['--version'],
    accepts: (output) => {
      const found = Number(/\(PostgreSQL\) (\d+)/.exec(output)?.[1]);
      return major ? found === major : found >= OLDEST_POSTGRES;
    },
    folders: [...versionFolders('/usr/lib/postgresql'), ...versionFolders('/usr', 'pgsql-'), ...homebrew('postgresql')],
    condaSpec: `postgresql=${version}`,
    commands: {
      apt: `sudo apt install postgresql${major ? `-${major}` : ''}`,
      dnf: `sudo dnf install postgresql${major ?? ''}-server`,
      brew: `brew install postgresql@${version}`,
    },
    ...(account && { forEveryone: true, runAs: account }),
  });
  return dirname(realpathSync(initdb));
}
