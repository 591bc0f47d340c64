import { execFile } from 'node:child_process';
import { mkdir, mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { topics, type Topic } from '@godwit/contracts';
import { Cluster, readBatchesToEnd, type ForeignBatch } from '@godwit/kafka';
import { findPostgres } from '@godwit/launcher';
import { readSettings } from '@godwit/runtime';
import { startServers } from '@godwit/servers';
import { startMailServer, startReceiver, TestGodwit } from '@godwit/testing';
import { SAMPLES, writeSample, type Sample } from './sample.ts';
import { crashMidway, SECRET, settle } from './story.ts';

/* `npm run sample -- NAME` plays the story on a new install, and keeps what that has stored. */

const [name] = process.argv.slice(2);
if (!name) throw new Error('Name the new sample: npm run sample -- NAME');
await mkdir(join(SAMPLES, name));

const folder = await mkdtemp(join(tmpdir(), 'godwit-sample-'));
const [servers, receiver, mail] = await Promise.all([startServers(folder), startReceiver(), startMailServer()]);
const settings = {
  GODWIT_PARTITIONS: '1',
  GODWIT_RETRY_SCHEDULE: '10m',
  GODWIT_ENCRYPTION_KEY: 'the-encryption-key-of-the-sample-data',
};
const godwit = await TestGodwit.start({ ...servers.settings, ...mail.settings, ...settings });
const cluster = await Cluster.visit(readSettings(godwit.settings));
try {
  const { key, answers, owed } = await settle(godwit, receiver, cluster);
  owed.push(...(await crashMidway(godwit, receiver)));
  const records: Sample['records'] = {};
  for (const topic of Object.values(topics)) records[topic.name] = await recordsOf(topic);
  const commits = await Promise.all(
    [topics.events, topics.deliveries].map((topic) => cluster.commits('dispatcher', topic)),
  );
  await writeSample(name, {
    madeAt: Date.now(),
    receiver: receiver.url(''),
    settings,
    key,
    answers,
    secret: SECRET,
    owed,
    records,
    commits: commits.flat().map(({ topic, offset, metadata }) => ({ topic: topic.name, offset, metadata })),
    sql: await dump(),
  });
} finally {
  cluster.onApplicationShutdown();
  await Promise.all([godwit.kill(), receiver.close(), mail.close()]);
  await servers.stop();
  await rm(folder, { recursive: true });
}

async function recordsOf(topic: Topic): Promise<Sample['records'][string]> {
  const records: Sample['records'][string] = [];
  // A foreign topic's records are not decoded.
  const undecoded: Topic = { ...topic, foreign: true };
  await readBatchesToEnd(cluster, undecoded, new Map([[0, 0]]), AbortSignal.timeout(60_000), (batch) => {
    for (const { offset, key, value } of (batch as ForeignBatch).raw)
      records[offset] = { key: String(key), value: value && value.toString('latin1') };
  });
  return records;
}

/** As plain statements, which need no psql. */
async function dump(): Promise<string> {
  const program = join(await findPostgres(undefined, undefined), 'pg_dump');
  const args = ['--inserts', '--no-owner', godwit.settings.GODWIT_DATABASE_URL ?? ''];
  const { stdout } = await promisify(execFile)(program, args, { env: { PGTZ: 'UTC' } });
  return stdout.replace(/^(--.*|\\.*|SET .*)?\n/gm, '');
}
