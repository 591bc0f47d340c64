import { randomBytes } from 'node:crypto';
import { existsSync } from 'node:fs';
import { open, readFile, rename, rm, writeFile } from 'node:fs/promises';
import { dirname } from 'node:path';

/** The secret in the file at `path`, which is generated the first time. */
export async function keptSecret(path: string, prefix = ''): Promise<string> {
  await createOnce(path, (draft) =>
    writeFile(draft, `${prefix}${randomBytes(24).toString('hex')}\n`, { mode: 0o600, flush: true }),
  );
  return (await readFile(path, 'utf8')).trim();
}

/** Has `create` make a draft that then becomes `path`, so that a crash never leaves half of it there. */
export async function createOnce(path: string, create: (draft: string) => Promise<void>): Promise<void> {
  if (existsSync(path)) return;
  const draft = `${path}.draft`;
  await rm(draft, { recursive: true, force: true });
  await create(draft);
  await rename(draft, path);
  const folder = await open(dirname(path));
  await folder.sync().finally(() => folder.close());
}
