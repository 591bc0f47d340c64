import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdir, mkdtemp, readdir, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { installOnce, lockFolder } from '@godwit/launcher';

let folder;
beforeEach(async () => (folder = await mkdtemp(join(tmpdir(), 'godwit lock '))));
afterEach(() => rm(folder, { recursive: true }));

it('keeps a folder locked until its holder is killed', async () => {
  const script = `
    const { lockFolder } = await import('@godwit/launcher');
    await lockFolder(process.argv[1], 0);
    console.log('locked');
    process.stdin.resume();`;
  const holder = spawn(process.execPath, ['-e', script, folder], { cwd: import.meta.dirname });
  await once(holder.stdout, 'data');
  expect(await lockFolder(folder, 0)).toBeUndefined();

  holder.kill('SIGKILL');
  await once(holder, 'exit');
  const lock = await lockFolder(folder, 0);
  expect(lock).toBeDefined();
  lock.release();
});

it('installs once when several ask at the same time', async () => {
  let installs = 0;
  const install = async (target) => {
    installs++;
    await mkdir(target);
  };
  const paths = await Promise.all([1, 2, 3].map(() => installOnce('tool', install, folder)));
  expect(paths).toEqual(Array(3).fill(join(folder, 'tool')));
  expect(installs).toBe(1);
});

it('starts a broken-off install again from nothing', async () => {
  const breakOff = async (target) => {
    await mkdir(target);
    await writeFile(join(target, 'half'), '');
    throw new Error('The network went away.');
  };
  await expect(installOnce('tool', breakOff, folder)).rejects.toThrow('network');
  const installed = await installOnce('tool', (target) => mkdir(target), folder);
  expect(await readdir(installed)).not.toContain('half');
});
