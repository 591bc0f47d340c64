import assert from 'node:assert/strict';
import { execFile } from 'node:child_process';
import { rmSync } from 'node:fs';
import { mkdir, mkdtemp, readdir, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { test } from 'node:test';
import { pathToFileURL } from 'node:url';
import { promisify } from 'node:util';
import { freePort } from '@godwit/servers';
import { eventually, GodwitProcess } from '@godwit/testing';

/* Installs the packages as a user does. It is apart from `npm test`, because a git URL builds everything anew. */

const ROOT = resolve(import.meta.dirname, '../..');
const PATIENCE_MS = 180_000;
const DEVELOPMENT_PACKAGES =
  /node_modules\/(typescript|jest|eslint|prettier|nx|vite|react|playwright-core|@types|@godwit\/(testing|bench|faults))$/;
const DEVELOPMENT_FILES = /\.(tsx?|map|(spec|test)\.js)$|\/(tests?|__tests__)$/;

const folder = await mkdtemp(join(tmpdir(), 'godwit install '));
process.on('exit', () => rmSync(folder, { recursive: true }));

/** Without the options that `npm run` hands to its scripts for this workspace. */
const env = Object.fromEntries(Object.entries(process.env).filter(([name]) => !name.startsWith('npm_')));
const run = async (cwd: string, program: string, ...args: string[]) =>
  (await promisify(execFile)(program, args, { cwd, env })).stdout;
const filesOf = async (project: string) => (await readdir(join(project, 'node_modules'), { recursive: true })).sort();

// The slowest step runs beside the others. Its own test reports a failure.
const installingFromGit = installInto('from git', await commitWorkspace());
installingFromGit.catch(() => undefined);
const fromTarball = await installInto('from tarball', await pack());

await test('the package holds no development tool and no test', async () => {
  const files = await filesOf(fromTarball);
  assert.ok(files.length > 1000);
  assert.deepEqual(
    files.filter((file) => DEVELOPMENT_PACKAGES.test(`node_modules/${file}`) || DEVELOPMENT_FILES.test(file)),
    [],
  );
});

await test('godwit dev, from the tarball, shows an event fail, retry and arrive', () =>
  whileServing(fromTarball, 'dev', (godwit) =>
    eventually(() => assert.match(godwit.output, /attempt 1 {2}failed[^]*attempt 2 {2}delivered/), PATIENCE_MS),
  ));

await test('the receiver kit runs from its own tarball, with types', async () => {
  const project = await installInto('kit', await pack('--workspace=libs/receiver'));
  await writeFile(
    join(project, 'main.mts'),
    `import { Inbox, isNewer } from '@godwit/receiver';
     // @ts-expect-error Only real types refuse this.
     export const open = () => Inbox.open({ database: 5 });
     console.log(isNewer({ id: 'a', timestamp: '2026-01-01T00:00:00Z' }, undefined));`,
  );
  await run(project, join(ROOT, 'node_modules/.bin/tsc'), '--strict', '--module', 'nodenext', 'main.mts');
  assert.equal(await run(project, process.execPath, 'main.mjs'), 'true\n');
  assert.deepEqual(
    (await filesOf(project)).filter((file) => /^@godwit.*\.spec\./.test(file)),
    [],
  );
});

await test('a git URL installs no other files, and godwit up serves the dashboard and the client commands', async () => {
  const fromGit = await installingFromGit;
  // A checkout may also hold what was built from sources that are gone.
  const packed = new Set(await filesOf(fromTarball));
  assert.deepEqual(
    (await filesOf(fromGit)).filter((file) => !packed.has(file)),
    [],
  );
  await whileServing(fromGit, 'up', async ({ url, settings }) => {
    const [, script = ''] = /<script[^>]* src="([^"]+)"/.exec(await (await fetch(`${url}/dashboard`)).text()) ?? [];
    assert.match((await fetch(`${url}/${script}`)).headers.get('content-type') ?? '', /javascript/);
    const status = () => promisify(execFile)(commandOf(fromGit), ['status'], { env: { ...env, ...settings } });
    assert.match((await eventually(status)).stdout, /dispatcher/);
  });
});

async function pack(...options: string[]): Promise<string> {
  const name = await run(ROOT, 'npm', 'pack', '--silent', `--pack-destination=${folder}`, ...options);
  return join(folder, name.trim());
}

/** Answers the URL of a new repository with the files as they are now, committed or not. */
async function commitWorkspace(): Promise<string> {
  const repository = join(folder, 'godwit.git');
  const git = (...args: string[]) => run(ROOT, 'git', `--git-dir=${repository}`, `--work-tree=${ROOT}`, ...args);
  await run(folder, 'git', 'init', '--bare', repository);
  await git('add', '--all');
  await git('-c', 'user.name=Godwit', '-c', 'user.email=godwit@example.com', 'commit', '--no-gpg-sign', '-m', 'Check');
  return `git+${pathToFileURL(repository).href}`;
}

async function installInto(name: string, source: string): Promise<string> {
  const project = join(folder, name);
  await mkdir(project);
  await writeFile(join(project, 'package.json'), '{}');
  await run(project, 'npm', 'install', '--prefer-offline', '--no-audit', source);
  return project;
}

function commandOf(project: string): string {
  return join(project, 'node_modules/.bin/godwit');
}

async function whileServing(project: string, command: string, check: (godwit: GodwitProcess) => Promise<void>) {
  const settings = {
    ...(env.XDG_CACHE_HOME && { XDG_CACHE_HOME: env.XDG_CACHE_HOME }),
    GODWIT_HOME: await mkdtemp(join(tmpdir(), 'godwit data ')),
    GODWIT_PORT: String(await freePort()),
    GODWIT_GRPC_PORT: String(await freePort()),
    GODWIT_RETRY_SCHEDULE: '200ms',
  };
  const godwit = new GodwitProcess(settings, [], [commandOf(project), command]);
  try {
    await godwit.start(PATIENCE_MS);
    await check(godwit);
    assert.equal(await godwit.stop(), 0, godwit.output);
  } finally {
    await godwit.stop();
    await rm(settings.GODWIT_HOME, { recursive: true });
  }
}
