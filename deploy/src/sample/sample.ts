import { readFile, writeFile } from 'node:fs/promises';
import { join, resolve } from 'node:path';

/** One folder for each set of formats that a release has stored. */
export const SAMPLES = resolve(import.meta.dirname, '../../samples');

const HOUR_MS = 3_600_000;

/** All that a small install had stored when it crashed, and what its API had answered. */
export interface Sample {
  madeAt: number;
  /** The origin of the endpoints' URLs. */
  receiver: string;
  /** The keys that the data needs. They protect nothing. */
  settings: Record<string, string>;
  /** A key of the organization `settled`, its answers by path, and the secret of all endpoints. */
  key: string;
  answers: Record<string, unknown>;
  secret: string;
  /** The events that were still owed to a receiver, as "PATH EVENT_ID". */
  owed: string[];
  /** By topic, from offset 0 of its one partition. A value has one character for each byte. */
  records: Record<string, { key: string; value: string | null }[]>;
  /** The dispatcher's, which only Kafka holds. */
  commits: { topic: string; offset: number; metadata: string }[];
  sql: string;
}

export async function writeSample(name: string, { sql, ...rest }: Sample): Promise<void> {
  await writeFile(join(SAMPLES, name, 'database.sql'), sql);
  await writeFile(join(SAMPLES, name, 'sample.json'), `${JSON.stringify(rest, null, 2)}\n`);
}

/**
 * Reads a sample as if it had been made between one and two hours ago, with its endpoints at `receiver`. Otherwise the
 * retention would remove it. Each replacement keeps its length, which records state.
 */
export async function readSample(name: string, receiver: string): Promise<Sample> {
  const json = await readFile(join(SAMPLES, name, 'sample.json'), 'utf8');
  const made = JSON.parse(json) as Sample;
  if (receiver.length !== made.receiver.length) throw new Error(`${receiver} is not as long as ${made.receiver}.`);
  const shiftMs = (Math.floor((Date.now() - made.madeAt) / HOUR_MS) - 1) * HOUR_MS;
  // An event's own timestamp is far older, and part of a signed body.
  const moved = (time: number) => (time > made.madeAt - 48 * HOUR_MS ? time + shiftMs : time);
  const adapt = (text: string) =>
    text
      .replaceAll(made.receiver, receiver)
      .replace(/(?<=": ?)\d{13}\b/g, (ms) => String(moved(Number(ms))))
      // In the names of the log's partitions.
      .replace(/(?<=_)\d{10}(?![\da-z])/g, (seconds) => String(moved(Number(seconds) * 1000) / 1000))
      .replace(/(\d{4}-\d\d-\d\d)([T ])(\d\d)(?=:)/g, (_, day: string, separator: string, hour: string) =>
        new Date(moved(Date.parse(`${day}T${hour}:00Z`))).toISOString().slice(0, 13).replace('T', separator),
      );
  const sql = await readFile(join(SAMPLES, name, 'database.sql'), 'utf8');
  return { ...(JSON.parse(adapt(json)) as Sample), sql: adapt(sql) };
}
