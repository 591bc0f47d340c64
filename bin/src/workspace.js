import { createHash } from 'node:crypto';
import { existsSync, readdirSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { whileSettingUp } from './cache.js';
import { run } from './run.js';

export const ROOT = fileURLToPath(new URL('../..', import.meta.url));

/** What runs, as `npm pack` puts it in the package. */
export const PACKED = 'dist/packed';

/** An installed package comes built, and has no sources. */
export const isCheckout = existsSync(join(ROOT, 'tsconfig.json'));

/** Each holds a digest of what its step last worked from. */
const PACKAGES_STAMP = join(ROOT, 'node_modules/.godwit-packages');
const BUILD_STAMP = join(ROOT, 'node_modules/.godwit-build');
const DASHBOARD_STAMP = join(ROOT, 'node_modules/.godwit-dashboard');

/** npm hands its options on to its scripts, and these would keep the packages out of the workspace. */
const OWN_INSTALL = ['--global=false', '--dry-run=false'];

const DASHBOARD = join(ROOT, 'apps/dashboard');

/**
 * Installs the packages and builds the sources, each only if it is out of date. When neither is, this writes nothing
 * and takes a few milliseconds.
 * @param {string} node
 */
export async function prepareWorkspace(node) {
  if (isInstalled() && isBuilt() && isDashboardBuilt()) return;
  await whileSettingUp(join(ROOT, 'dist'), 'run Godwit once as the owner of that folder', async () => {
    if (!isInstalled()) await install();
    if (!isBuilt()) await build(node);
    if (!isDashboardBuilt()) await buildDashboard();
  });
}

async function install() {
  console.error('Installing the npm packages…');
  // npm writes this file last. "npm ci" starts from nothing, which only a missing or broken install needs.
  const whole = existsSync(join(ROOT, 'node_modules/.package-lock.json'));
  const args = [...(whole ? ['install', '--no-save'] : ['ci']), '--include=dev', ...OWN_INSTALL];
  await run('npm could not install the packages: fix the error above, and start again.', 'npm', args, { cwd: ROOT });
  writeFileSync(PACKAGES_STAMP, packagesDigest());
}

/** @param {string} node */
async function build(node) {
  console.error('Building…');
  // Taken first, so that an edit during the build brings on another.
  const digest = sourcesDigest();
  const args = ['node_modules/typescript/bin/tsc', '--build'];
  await run('The build failed: fix the errors above, and start again.', node, args, { cwd: ROOT });
  writeFileSync(BUILD_STAMP, digest);
}

async function buildDashboard() {
  console.error('Building the dashboard…');
  const digest = dashboardDigest();
  const failure = 'The dashboard could not be built: fix the errors above, and start again.';
  // Any other value would give a development build of React.
  const env = { ...process.env, NODE_ENV: 'production' };
  await run(failure, 'npm', ['run', '--silent', 'build'], { cwd: DASHBOARD, env });
  writeFileSync(DASHBOARD_STAMP, digest);
}

function isDashboardBuilt() {
  return holds(DASHBOARD_STAMP, dashboardDigest()) && existsSync(join(DASHBOARD, 'dist/site/index.html'));
}

function isInstalled() {
  return holds(PACKAGES_STAMP, packagesDigest());
}

function isBuilt() {
  return holds(BUILD_STAMP, sourcesDigest()) && projects().every((project) => existsSync(join(project, 'dist')));
}

/**
 * @param {string} stamp
 * @param {string} digest
 */
function holds(stamp, digest) {
  return existsSync(stamp) && readFileSync(stamp, 'utf8') === digest;
}

function packagesDigest() {
  return createHash('sha256')
    .update(readFileSync(join(ROOT, 'package-lock.json')))
    .digest('hex');
}

function sourcesDigest() {
  const files = projects().flatMap((project) => [join(project, 'tsconfig.json'), ...sourcesOf(project)]);
  return digestOf([join(ROOT, 'tsconfig.base.json'), ...files]);
}

function dashboardDigest() {
  const setUp = ['index.html', 'package.json', 'vite.config.js'].map((name) => join(DASHBOARD, name));
  return digestOf([join(ROOT, 'openapi.json'), ...setUp, ...sourcesOf(DASHBOARD)]);
}

/** @param {string} project */
function sourcesOf(project) {
  return readdirSync(join(project, 'src'), { recursive: true, encoding: 'utf8' })
    .filter((name) => /(?<!\.spec)\.([jt]sx?|css|svg)$/.test(name))
    .map((name) => join(project, 'src', name));
}

/** @param {string[]} files */
function digestOf(files) {
  const hash = createHash('sha256').update(packagesDigest());
  for (const file of files) {
    const stats = statSync(file, { throwIfNoEntry: false });
    hash.update(JSON.stringify([file.slice(ROOT.length), stats?.size, stats?.mtimeMs]));
  }
  return hash.digest('hex');
}

function projects() {
  /** @type {unknown} */
  const config = JSON.parse(readFileSync(join(ROOT, 'tsconfig.json'), 'utf8'));
  return /** @type {{ references: { path: string }[] }} */ (config).references.map(({ path }) => join(ROOT, path));
}
