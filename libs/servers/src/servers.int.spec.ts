import { mkdtemp, readFile, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import pg from 'pg';
import { freePort } from './free-port.ts';
import { preparePostgres } from './postgres.ts';

async function query(url, sql) {
  const client = new pg.Client(url);
  await client.connect();
  return (await client.query(sql).finally(() => client.end())).rows;
}

describe('our own PostgreSQL', () => {
  let folder, postgres, url;
  beforeAll(async () => {
    folder = await mkdtemp(join(tmpdir(), 'godwit postgres '));
    postgres = await preparePostgres(folder);
    url = postgres.settings.GODWIT_DATABASE_URL;
    await postgres.start();
  });
  afterAll(async () => {
    await postgres.stop();
    await rm(folder, { recursive: true });
  });

  it('refuses a wrong password', async () => {
    const wrong = Object.assign(new URL(url), { password: 'wrong' }).href;
    await expect(query(wrong, 'SELECT 1')).rejects.toThrow('password authentication failed');
  });

  it('starts after a crash with its data, though its old process id is in use again', async () => {
    await query(url, "CREATE TABLE kept AS SELECT 'Zoë' AS name");
    await postgres.kill();
    expect(postgres.running).toBe(false);
    const pidFile = join(folder, 'data/postmaster.pid');
    await writeFile(pidFile, (await readFile(pidFile, 'utf8')).replace(/^\d+/, String(process.ppid)));

    await postgres.start();
    expect(await query(url, 'SELECT name FROM kept')).toEqual([{ name: 'Zoë' }]);
  });
});

it('never hands out a port twice, nor one that an outgoing connection could take', async () => {
  const ports = await Promise.all(Array.from({ length: 400 }, freePort));
  expect(new Set(ports).size).toBe(400);
  expect(Math.max(...ports)).toBeLessThan(32_768);
});
